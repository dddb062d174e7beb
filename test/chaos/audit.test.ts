import { expect, test } from 'vitest';
import { priceOf } from '../bill.mjs';
import { createProject } from '../project.ts';
import { auditRun } from './audit.mjs';
import { buildWorkflow, SCRIPT } from './workflow.mjs';

test("the chaos command's audit passes a sound run, and finds each fault that is planted in it", async () => {
  const project = createProject();
  const model = await project.serve(SCRIPT);
  const workflow = buildWorkflow('', 5);
  const { events, eventsOf, ...view } = await project.run(workflow);
  const bills = model.calls.map(({ step, usage }) => ({ step, usd: priceOf(usage) }));
  const sound = { view, events, workflow, bills, published: project.read('artifacts/r/copy.log'), isTight: false };
  expect(auditRun(sound)).toEqual([]);

  const repeat = (test) => ({ events: [...events, { ...events.findLast(test), seq: events.length + 1 }] });
  const without = (test) => ({ events: events.filter((event) => !test(event)) });
  for (const [planted, fault] of [
    [{ view: { ...view, status: 'running' } }, 'it is running'],
    [{ bills: [...bills, { step: 'join', usd: 5 }] }, 'past its cap'],
    [{ bills: [...bills, { step: 'tools', usd: 2.5 }] }, 'tools past its own cap'],
    [{ bills: [...bills, bills[0]] }, 'more than the ledger has'],
    [{ published: '0\n1\n1\n2\n' }, 'it published'],
    [repeat(({ type }) => type === 'step.ended'), 'join passed 2 times'],
    [repeat(({ type, step }) => type === 'step.started' && step === 'join'), 'join passed ungated'],
    [without(({ gate }) => gate === 'checks'), 'copy passed ungated'],
    [without(({ type, step }) => type === 'step.ended' && step === 'copy'), 'join started before copy'],
    [
      { events: [...events, eventsOf('call.settled').find(({ step }) => step === 'join')] },
      'join bought a finished reply again',
    ],
  ])
    expect(auditRun({ ...sound, ...planted }).join('\n')).toContain(fault);
});
