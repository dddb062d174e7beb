import { randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { query } from '@anthropic-ai/claude-agent-sdk';
import Anthropic from '@anthropic-ai/sdk';
import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { describe, expect, test } from 'vitest';
import { tally } from '../../test/bill.mjs';
import { ALICE_KEY, alice, HELLO, openGatework } from '../../test/library.ts';
import { buildServer } from '../../test/mcp-server.mjs';
import { findProcesses } from '../../test/processes.ts';
import { HAS_SANDBOX } from '../../test/project.ts';
import { bash, listToolResults } from '../../test/replies.ts';
import { approvalFor, BudgetError, builtInTools, mcpTool, models, PolicyError, secret } from '../index.ts';

async function ask(prompt, options) {
  let last = '';
  for await (const message of query({ prompt, options })) if (message.type === 'result') last = message.result;
  return last;
}

describe('an open run', () => {
  test('keeps the key, the cap, the grants, the gates and the record for a program that calls the SDKs itself', async () => {
    const script = {
      steps: { main: [{ tool: 'Read', input: { file_path: 'revenue.csv' } }, 'Revenue was 48,200,000.'] },
    };
    const { project, model, gatework } = await openGatework(
      script,
      {},
      { 'chart.cjs': 'require("node:fs").writeFileSync("revenue.csv", "revenue\\n48200000")' },
    );
    const [arrived, violations] = [[], []];
    const [near, far] = InMemoryTransport.createLinkedPair();
    const mcpClient = new Client({ name: 'test', version: '1' });
    await Promise.all([buildServer((name) => arrived.push(name)).connect(far), mcpClient.connect(near)]);
    let id = '';
    {
      await using run = await gatework.openRun({ principal: alice({ budget: '5.00' }, mcpTool('fs', 'look*')) });
      run.on('policy.violation', (event) => violations.push(event.tool));
      id = run.id;

      expect(await run.spawn('node', ['chart.cjs'])).toMatchObject({ exitCode: 0, files: ['revenue.csv'] });
      expect(project.exists(`artifacts/${id}/revenue.csv`)).toBe(true);
      const answer = await ask('What was the revenue?', run.sdkOptions({ tools: ['Read'] }));
      await new Anthropic(run.clientOptions()).messages.stream(HELLO).finalMessage();
      const fs = run.wrapMcp('fs', mcpClient);
      await fs.callTool({ name: 'lookup' });
      await expect(fs.callTool({ name: 'delete.all' })).rejects.toThrow(PolicyError);
      expect([arrived, violations, (await fs.listTools()).tools.length]).toEqual([
        ['lookup'],
        ['mcp__fs__delete_all'],
        1,
      ]);

      expect(await run.gate('Acme has 913 staff.')).toMatchObject({
        passed: false,
        findings: [{ message: expect.stringContaining('913') }],
      });
      expect((await run.gate(`${answer} Acme has 412 staff.`)).passed).toBe(true);
    }
    const view = await gatework.status(id);
    const billed = tally(model.calls);
    expect(view).toMatchObject({ status: 'passed', principal: 'alice', budgetUsd: 5 });
    expect(view.costUsd).toBeGreaterThanOrEqual(billed);
    expect(new Set(model.calls.map(({ headers }) => headers['x-api-key']))).toEqual(new Set([ALICE_KEY]));
    expect((await gatework.sessionStore.listSessions(`${id}/main`)).length).toBe(1);
    expect(await gatework.report(id, { format: 'markdown' })).toContain('as alice');
    expect(JSON.stringify(await gatework.transcript(id, 'main'))).toContain('"role":"assistant"');
    expect(await gatework.verifyAudit()).toEqual([{ id, events: view.lastEvent, head: expect.any(String) }]);
  });

  test("sends the principal's key upstream whatever key the program sets", async () => {
    const { model, gatework } = await openGatework({ steps: { main: 'Done.' } });
    await using run = await gatework.openRun({ principal: alice() });
    const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: 'another', ANTHROPIC_AUTH_TOKEN: 'another' };
    await ask('Go.', run.sdkOptions({ env }));
    await ask('Go.', { ...run.sdkOptions(), env });
    await new Anthropic({ ...run.clientOptions(), apiKey: 'another' }).messages.create(HELLO);
    expect(model.calls.map(({ headers }) => [headers['x-api-key'], headers.authorization])).toEqual(
      Array(3).fill([ALICE_KEY, undefined]),
    );
    expect(
      inspect([alice({}, secret('S', 'a-secret-value')), run.sdkOptions(), run.clientOptions(), run, gatework], {
        depth: 9,
      }),
    ).not.toMatch(/alices-key|a-secret/);
  });

  test('throws BudgetError from either SDK and from the gates once its cap is spent', async () => {
    const { model, gatework } = await openGatework({
      steps: { main: { say: 'Done.', usage: { output_tokens: 'max' } } },
    });
    const run = await gatework.openRun({ principal: alice({ budget: 0.05 }) });
    const { messages } = new Anthropic(run.clientOptions());
    await messages.create(HELLO);
    await expect(messages.create(HELLO)).rejects.toThrow(BudgetError);
    await expect(ask('Go.', run.sdkOptions())).rejects.toThrow(BudgetError);
    await expect(run.gate('It is so.')).rejects.toThrow(BudgetError);
    expect([(await run.close()).status, model.calls.length]).toEqual(['over_budget', 1]);
  });

  test("holds a program to its principal's tools and models, and publishes no agent's file before its gate", async () => {
    const write = { tool: 'Write', input: { file_path: 'report.md', content: 'It has 913 staff.' } };
    const { project, gatework } = await openGatework({ steps: { main: [write, 'Done.'] } });
    const run = await gatework.openRun({ id: 'r', principal: alice({}, builtInTools('Write'), models('sonnet')) });
    expect(() => run.sdkOptions({ tools: ['Read'] })).toThrow(PolicyError);
    await expect(
      new Anthropic(run.clientOptions()).messages.create({ ...HELLO, model: 'claude-opus-5-6' }),
    ).rejects.toThrow('was not granted');
    await ask('Go.', run.sdkOptions({ tools: ['Write'], model: 'sonnet' }));
    expect((await run.close()).steps.main).toMatchObject({
      status: 'waiting',
      reason: expect.stringContaining('report.md'),
    });
    expect(project.exists('artifacts/r/report.md')).toBe(false);
    await expect(run.spawn('true')).rejects.toThrow('has been closed');
  });

  test.skipIf(!HAS_SANDBOX)(
    "publishes nothing of a command beside an agent's shell, whose query ends with the run",
    async () => {
      const writing = bash('until [ -e go ]; do sleep 0.02; done; echo 913 > report.md; sleep 60');
      const { gatework } = await openGatework({ steps: { main: [writing, 'Done.'] } });
      const run = await gatework.openRun();
      const begun = new Promise((resolve) => run.on('tool.call.pre', resolve));
      const asked = ask('Go.', run.sdkOptions({ tools: ['Bash'] })).catch(({ message }) => message);
      await begun;
      const beside = await run.spawn('sh', ['-c', 'touch go; until [ -e report.md ]; do sleep 0.02; done']);
      expect(beside).toMatchObject({ exitCode: 0, files: [] });
      expect([(await run.close()).status, await asked]).toEqual([
        'waiting',
        expect.stringContaining('has been closed'),
      ]);
    },
  );

  test('lifts no cap of a principal for which it names no budget', async () => {
    const { gatework } = await openGatework({}, {}, { 'gatework.yaml': { principals: { bob: { budget: 2 } } } });
    const capsAfter = async (principal) => {
      await (await gatework.openRun({ principal })).close();
      return (await gatework.spend({ principal: principal.id })).caps.map(({ capUsd }) => capUsd);
    };
    expect(await capsAfter({ id: 'bob' })).toEqual([2]);
    expect(await capsAfter(alice({ budget: 1 }))).toEqual([1]);
    expect(await capsAfter(alice())).toEqual([1]);
    expect(await capsAfter(alice({ budget: {} }))).toEqual([]);
    expect(() => approvalFor('bash')).toThrow('Did you mean Bash');
  });

  test("audits a subagent's tools, and shows its spend apart", async () => {
    const delegate = { tool: 'Agent', input: { subagent_type: 'helper', description: 'Help', prompt: 'Help.' } };
    const { gatework } = await openGatework({
      steps: { main: [delegate, { tool: 'Glob', input: { pattern: '*' } }, 'Done.'] },
    });
    await using run = await gatework.openRun();
    const calls = [];
    run.on('tool.call.post', ({ tool }) => calls.push(tool));
    await ask(
      'Go.',
      run.sdkOptions({
        tools: ['Agent', 'Glob'],
        agents: { helper: { description: 'Helps.', prompt: 'Help.', tools: ['Glob'] } },
      }),
    );
    await run.close();
    expect(calls).toEqual(['Glob', 'Agent', 'Glob']);
    expect(
      (await gatework.spend({ by: ['subagent'] })).rows.map(({ subagent, calls }) => [subagent !== null, calls]).sort(),
    ).toEqual([
      [false, 3],
      [true, 3],
    ]);
  });

  test.skipIf(!HAS_SANDBOX || process.platform !== 'linux')(
    'confines Bash, and leaves no process however its block is left',
    async () => {
      const tag = randomUUID();
      const linger = `setsid sh -c 'sleep 60; : ${tag}' >/dev/null 2>&1 &`;
      const { project, model, gatework } = await openGatework(
        { steps: { main: [bash(`${linger} cat ../../../../outside.txt`), { fault: 'stall' }] } },
        { home: 'h' },
        { 'outside.txt': 'PRIVATE' },
      );
      const leaving = async () => {
        await using run = await gatework.openRun();
        run.spawn('sh', ['-c', `${linger} sleep 60`]).catch(() => {});
        ask('Go.', run.sdkOptions({ tools: ['Bash'] })).catch(() => {});
        await expect.poll(() => model.calls.length === 2 && findProcesses(tag).length > 1).toBe(true);
        throw new Error('Left.');
      };
      await expect(leaving()).rejects.toThrow('Left.');
      expect(listToolResults(model)[0].text).toContain('No such file');
      await expect.poll(() => [...findProcesses(tag), ...findProcesses(project.dir)]).toEqual([]);
    },
  );
});
