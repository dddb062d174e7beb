import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';
import { appendEvents, appendUnderLease, chainEvent, foreseeAppend, readEventRows } from './events.ts';

test('of writes that share a transaction, just those that resolve take effect: once, in order and on one chain', async () => {
  let runs = 0;
  const kinds = fc.array(fc.constantFrom('log', 'leased', 'throw', 'fence'), { minLength: 1, maxLength: 8 });
  await createProject().withBackend(({ store }) =>
    fc.assert(
      fc.asyncProperty(kinds, async (writes) => {
        const id = `r${runs++}`;
        const { db, write } = store.forRun(id);
        const run = { id, workflow_name: 'w', status: 'running', scripted: 0, cap_nanos: 0, started_at: 0 };
        await write(async (tx) => {
          await tx.insertInto('runs').values(run).execute();
          await tx
            .insertInto('steps')
            .values({ run_id: id, id: 'a', name: 'a', status: 'running', unmet: 0 })
            .execute();
        });
        const lease = { runId: id, stepId: 'a', epoch: 0 };
        const perform = async (tx, kind, at) => {
          const events = [{ type: 'step.stopped', reason: String(at) }];
          if (kind === 'leased') return appendUnderLease(tx, lease, events);
          await appendEvents(tx, id, events);
          if (kind === 'log') return;
          await tx.updateTable('steps').set({ epoch: 1 }).where('run_id', '=', id).execute();
          if (kind === 'throw') throw new Error('No.');
        };
        const results = await Promise.allSettled(
          writes.map((kind, at) =>
            write((tx) => perform(tx, kind, at), kind === 'leased' ? (tx) => foreseeAppend(tx, lease) : undefined),
          ),
        );

        const isRefused = (kind, at) =>
          kind === 'throw' || (kind === 'leased' && writes.slice(0, at).includes('fence'));
        const expected = writes.flatMap((kind, at) => (isRefused(kind, at) ? [] : at));
        expect(results.flatMap(({ status }, at) => (status === 'fulfilled' ? at : []))).toEqual(expected);
        const rows = await readEventRows(db, id, 0, 99);
        expect(rows.map((row) => [row.seq, Number(JSON.parse(row.body_json).reason), row.hash])).toEqual(
          rows.map((row, nth) => [nth + 1, expected[nth], chainEvent(rows[nth - 1]?.hash ?? '', row)]),
        );
        const stored = await db.selectFrom('runs').select('last_event').where('id', '=', id).executeTakeFirst();
        expect([rows.length, stored.last_event]).toEqual([expected.length, expected.length]);
      }),
      { numRuns: 40 },
    ),
  );
});
