import assert from 'node:assert/strict';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGatework, type RunEvent } from 'gatework';
import { startScriptedModel } from 'gatework/testing';
import { taskQueue } from '../src/settings.ts';
import { briefInvestor } from '../src/workflows.ts';
import { startTemporal, startWorker, until } from './processes.ts';

const BUDGET = 1;
const report = fileURLToPath(new URL('../filings/annual-report.md', import.meta.url));
const script = fileURLToPath(new URL('script.yaml', import.meta.url));
const say = (text: string): void => console.log(`${process.uptime().toFixed(1).padStart(5)} s  ${text}`);

const home = await mkdtemp(join(tmpdir(), 'gatework-temporal-'));
// The model lives in this process, so it outlasts the workers and sees every call of both.
const model = await startScriptedModel(script, { inputs: { report } });
try {
  const brief = await runThroughCrash();
  await verify(brief.gateworkRunId);
} finally {
  await model.close();
  await rm(home, { recursive: true, force: true });
}

async function runThroughCrash(): ReturnType<typeof briefInvestor> {
  await using temporal = await startTemporal(home);
  say(`Temporal's dev server is on ${temporal.address}.`);
  const handle = await temporal.client.workflow.start(briefInvestor, {
    taskQueue,
    workflowId: 'demo',
    workflowExecutionTimeout: '3 minutes',
    args: [{ report, budget: BUDGET }],
  });

  await using first = await startWorker(home, temporal.address, model.url);
  await until("the agent's third call", () => listTurns().includes(3));
  first.kill('SIGKILL');
  say('The agent has written its draft. Killed the worker in the middle of the third call.');

  await using _second = await startWorker(home, temporal.address, model.url);
  await until('the retry', () => listTurns().length > 3);
  say(`A new worker has carried on from turn ${listTurns()[3]}.`);

  const brief = await handle.result();
  const { events } = await handle.fetchHistory();
  const activity = events?.find(
    (event) => event.activityTaskStartedEventAttributes,
  )?.activityTaskStartedEventAttributes;
  assert.equal(activity?.attempt, 2);
  say(`Attempt 2, after "${activity.lastFailure?.message}", gave: ${brief.summary}`);
  return brief;
}

async function verify(id: string): Promise<void> {
  await using gatework = await createGatework({ cwd: home, env: { HOME: home } });
  assert.equal((await gatework.list()).length, 1);
  const run = await gatework.status(id);
  const events: RunEvent[] = [];
  for await (const event of gatework.events(id)) events.push(event);

  const findings = events.flatMap((event) =>
    event.type === 'gate.ended' && event.gate === 'facts' ? event.findings : [],
  );
  assert.equal(findings.length, 1);
  assert.match(findings[0].message, /21\.5/);
  say(`The facts gate caught ${findings[0].where}: ${findings[0].message}`);

  const passed = run.steps.brief.gates.filter((verdict) => verdict.passed && !verdict.waived).map(({ gate }) => gate);
  assert.equal(run.status, 'passed');
  assert.deepEqual(passed, ['output', 'checks', 'facts', 'quality']);
  assert.match(await readFile(join(run.artifactsDir, 'brief.md'), 'utf8'), /Net debt is \$12\.5 million/);
  say(`The repaired brief passed its gates: ${passed.join(', ')}.`);

  assert.equal(run.budgetUsd, BUDGET);
  assert.ok(run.costUsd > 0 && run.costUsd <= BUDGET);
  say(`It cost $${run.costUsd.toFixed(3)} of $${BUDGET}, with $${run.estimatedUsd.toFixed(3)} for the cut call.`);

  const tools = events.flatMap((event) => (event.type === 'tool.call.pre' ? event.tool : []));
  const judges = model.calls.map(({ role }) => role).filter((role) => role !== 'agent');
  assert.deepEqual(listTurns(), [1, 2, 3, 3, 4, 5]);
  assert.deepEqual(tools, ['Read', 'Write', 'Edit']);
  // Each judge sees the draft and the repair.
  assert.deepEqual(judges.sort(), ['facts', 'facts', 'quality', 'quality']);
  say(`Only the cut call was repeated. Turns: ${listTurns().join(' ')}. Tools: ${tools.join(' ')}.`);
}

/** The turn of each call that the agent has made, by the model's own tally. */
function listTurns(): number[] {
  return model.calls
    .filter(({ role }) => role === 'agent')
    .map(({ request }) => request.messages.filter(({ role }) => role === 'assistant').length + 1);
}
