import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { foreseeHold, foreseeSettlement, placeHold, readStanding, settleCall } from '../budget/ledger.ts';
import { Graph } from '../core/graph.ts';
import { appendUnderLease, foreseeAppend, readEvents } from '../store/events.ts';
import { endStep } from './transitions.ts';

const STEPS = ['a', 'b'];
const graph = new Graph(STEPS.map((name) => ({ name, needs: [] })));

/** Makes the writes all at once or one by one, and returns all that they said and left. */
async function play({ store, queue }, runId, moves, isTogether) {
  const { db, write } = store.forRun(runId);
  const leaseOf = (stepId) => ({ runId, stepId, epoch: 0 });
  const hold = (tx, stepId) =>
    placeHold(tx, { lease: leaseOf(stepId), role: 'agent', model: 'm', quote: {} }, { holdNanos: 100 });
  const earlier = await write(async (tx) => {
    const run = { id: runId, workflow_name: 'w', status: 'running', scripted: 0, cap_nanos: 999, started_at: 0 };
    await tx.insertInto('runs').values(run).execute();
    const step = { run_id: runId, status: 'running', unmet: 0, cap_nanos: 500 };
    await tx
      .insertInto('steps')
      .values(STEPS.map((id) => ({ ...step, id, name: id })))
      .execute();
    return { a: (await hold(tx, 'a')).callId, b: (await hold(tx, 'b')).callId };
  });
  const settle = (id, charge, costNanos) =>
    write(
      (tx) => settleCall(tx, earlier[id], { charge, costNanos }),
      (tx) => foreseeSettlement(tx, earlier[id]),
    );
  const leased = (id, work) =>
    write(
      (tx) => appendUnderLease(tx, leaseOf(id), []).then(() => work(tx)),
      (tx) => foreseeAppend(tx, leaseOf(id)),
    );
  const change = (table, key, id, columns) =>
    write(async (tx) => void (await tx.updateTable(table).set(columns).where(key, '=', id).execute()));
  const kinds = {
    hold: (id) =>
      write(
        async (tx) => {
          const standing = await readStanding(tx, leaseOf(id), true);
          await hold(tx, id);
          return standing;
        },
        (tx) => foreseeHold(tx, leaseOf(id)),
      ),
    settle: (id) => settle(id, 'exact', 7),
    estimate: (id) => settle(id, 'estimated', 100),
    note: (id) => leased(id, (tx) => appendUnderLease(tx, leaseOf(id), [{ type: 'step.continued' }])),
    pass: (id) => leased(id, (tx) => endStep({ tx, queue, runId, graph }, { id, name: id, status: 'passed' })),
    lowerCap: () => change('runs', 'id', runId, { cap_nanos: 300 }),
    takeOver: () => change('steps', 'run_id', runId, { epoch: 1 }),
  };
  const answers = [];
  for (const [kind, id] of moves) {
    answers.push(kinds[kind](id).catch((error) => error.message));
    if (!isTogether) await answers.at(-1);
  }
  return {
    answers: await Promise.all(answers),
    standing: await readStanding(db, leaseOf('a'), false),
    log: (await readEvents(db, runId, 0, 99)).map(({ seq, type, step }) => [seq, type, step]),
  };
}

test('writes that share what they read end as they would one by one', async () => {
  let runs = 0;
  const kind = fc.constantFrom('hold', 'hold', 'settle', 'estimate', 'note', 'pass', 'lowerCap', 'takeOver');
  const moves = fc.array(fc.tuple(kind, fc.constantFrom(...STEPS)), { minLength: 2, maxLength: 6 });
  await createProject().withBackend((backend) =>
    fc.assert(
      fc.asyncProperty(moves, async (some) => {
        expect(await play(backend, `r${runs++}`, some, true)).toEqual(await play(backend, `r${runs++}`, some, false));
      }),
      { seed: 1, numRuns: 120 },
    ),
  );
});
