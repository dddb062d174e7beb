import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { ALICE_KEY, alice, openGatework } from '../../test/library.ts';
import { NO_JUDGES } from '../../test/project.ts';
import { listToolResults } from '../../test/replies.ts';
import { defineTool, defineWorkflow, mcpTool } from '../index.ts';

describe('a workflow in code', () => {
  const defineAudit = (asked = []) =>
    defineWorkflow({
      name: 'audit',
      inputs: { company: { type: 'string' } },
      gates: NO_JUDGES,
      mcp: {
        crm: {
          tools: {
            staff: defineTool({
              description: 'Counts staff.',
              input: z.object({ name: z.string() }),
              run: ({ name }) => ({ staff: asked.push(name) + 411 }),
            }),
          },
        },
      },
      agents: { analyst: { tools: ['mcp__crm__staff'] } },
      steps: {
        ok: { approval: 'Audit {{ inputs.company }}?' },
        a: {
          needs: 'ok',
          agent: 'analyst',
          prompt: 'Go.',
          output: z.object({ staff: z.number() }),
          gates: { checks: ({ output }) => (output.staff > 1 ? undefined : 'Too few.') },
        },
      },
    });
  const staff = (input) => ({ tool: 'mcp__crm__staff', input });
  const SCRIPT = {
    steps: { a: [staff({ name: 1 }), staff({ name: 'Acme' }), { json: { staff: 1 } }, { json: { staff: 412 } }] },
  };

  test('has functions as tools and as checks, and its events are heard in order', async () => {
    const { gatework, model } = await openGatework(SCRIPT);
    const [asked, heard] = [[], []];
    gatework.on('*', ({ seq }) => heard.push(seq));
    const { id, status, lastEvent } = await gatework.run(defineAudit(asked), { inputs: { company: 'Acme' } });
    expect([status, heard]).toEqual(['waiting', Array.from({ length: lastEvent }, (_, at) => at + 1)]);
    await gatework.approve(id, 'ok', { by: 'bo' });
    const { steps } = await gatework.resume(id);
    expect(steps).toMatchObject({ ok: { decision: { by: 'bo' } }, a: { output: { staff: 412 }, repairs: 1 } });
    expect([asked, listToolResults(model).map(({ isError }) => isError)]).toEqual([['Acme'], [true, false]]);
  });

  test('is taken up only by a process that has its functions and its key', async () => {
    const { project, model, gatework, open } = await openGatework(SCRIPT, { database: undefined });
    await gatework.run(defineAudit(), {
      id: 'r',
      inputs: { company: 'Acme' },
      principal: alice({}, mcpTool('crm', '*')),
    });
    await gatework.approve('r', 'ok');
    expect(await project.cli(['resume', 'r'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('alice has its key in'),
    });
    await expect((await open({ principals: [alice({}, mcpTool('crm', '*'))] })).resume('r')).rejects.toThrow(
      'the functions that a program gave audit',
    );
    const worker = await open({ workflows: [defineAudit()], principals: [alice()] });
    const ended = new Promise((resolve) => worker.on('run.ended', resolve));
    worker.serve();
    expect(await ended).toMatchObject({ runId: 'r', status: 'passed' });
    expect(model.calls[0].headers['x-api-key']).toBe(ALICE_KEY);
  });

  test("a program's hooks can refuse a call, and cannot allow one that was not granted", async () => {
    const decide = async ({ tool_input }) => ({
      hookSpecificOutput: {
        hookEventName: 'PreToolUse',
        permissionDecision: tool_input.file_path.endsWith('no.txt') ? 'deny' : 'allow',
      },
    });
    const tools = ['no.txt', '../../../../out.txt', 'yes.txt'].map((file_path) => ({
      tool: 'Write',
      input: { file_path, content: 'x' },
    }));
    const { project, gatework } = await openGatework(
      { steps: { a: [{ tools }, 'Done.'] } },
      { home: 'h', hooks: { PreToolUse: [{ hooks: [decide] }] } },
    );
    const heard = [];
    gatework.on('*', ({ type }) => /^(tool|policy)/.test(type) && heard.push(type));
    const run = await gatework.run(
      defineWorkflow({
        name: 'w',
        gates: NO_JUDGES,
        agents: { w: { tools: ['Write'] } },
        steps: { a: { agent: 'w', prompt: 'Go.' } },
      }),
    );
    expect([run.steps.a.files, project.exists('out.txt')]).toEqual([['yes.txt'], false]);
    expect(heard.sort()).toEqual([
      'policy.violation',
      'tool.call.error',
      'tool.call.post',
      'tool.call.pre',
      'tool.call.pre',
    ]);
  });

  test.each([
    [() => false, 'must return its findings as text'],
    [() => Promise.reject(new Error('Broken.')), 'Broken.'],
  ])('a check that does not decide never passes', async (checks, message) => {
    const { gatework } = await openGatework({});
    const { steps } = await gatework.run(
      defineWorkflow({ name: 'w', steps: { a: { run: 'true', gates: { checks } } } }),
    );
    expect(steps.a).toMatchObject({
      status: 'waiting',
      gates: [{}, { broken: true, findings: [{ message: expect.stringContaining(message) }] }],
    });
  });
});
