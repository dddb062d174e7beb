import { join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { type Changes, describeConflicts, parentsOf, type Writer, writtenPaths } from '../core/files.ts';
import { listEdits } from '../sandbox/capture.ts';
import { applyChanges } from '../sandbox/folder.ts';
import type { RunContext } from '../steps/attempt.ts';
import { appendEvents } from '../store/events.ts';
import { listWholeFiles } from './whole-files.ts';

/**
 * Copies passed files from the store to the artifacts folder, if that is on this machine.
 * It follows the commit, and can be repeated.
 */
export class Publisher {
  readonly #run: () => RunContext;
  #last: Promise<unknown> = Promise.resolve();

  constructor(run: () => RunContext) {
    this.#run = run;
  }

  /** Publishes all that has passed and is not yet published, in the order in which it passed. */
  catchUp(): Promise<void> {
    const done = this.#last.then(() => (this.#run().publishes ? this.#publishPending() : undefined));
    this.#last = done.catch(() => {});
    return done;
  }

  /** Brings the folder to its final state. Returns what went wrong, if anything did. */
  async finish(): Promise<string | undefined> {
    const { store, lineage, publishes, artifactsDir, env } = this.#run();
    const describe = (error: unknown): string => `Cannot publish the artifacts: ${messageOf(error)}`;
    let unpublished = await this.catchUp().catch(describe);
    const passed = await lineage.readPassed();
    const { conflicts } = passed;
    const publishWhole = async (): Promise<undefined> => {
      const whole = await listWholeFiles(store, lineage, passed, env);
      if (whole.length > 0) await applyChanges(store, artifactsDir, whole);
    };
    if (publishes) unpublished ??= await publishWhole().catch(describe);
    if (conflicts.length === 0) return unpublished ?? undefined;
    if (!publishes) return describeConflicts(conflicts);
    // Where unordered steps disagree on a path, neither version is the run's.
    const versions = conflicts
      .flat()
      .map(({ writer, path, entry }): Writer => ({ ...writer, changes: [[path, entry]] }));
    return this.#setAside(versions, 'conflicts').then(
      (aside) => `${describeConflicts(conflicts)} Each version is in ${aside}.`,
      messageOf,
    );
  }

  async #publishPending(): Promise<void> {
    const { store, id, artifactsDir } = this.#run();
    for (const { seq, writers_json } of await store.db
      .selectFrom('withdrawals')
      .selectAll()
      .where('run_id', '=', id)
      .execute()) {
      await this.#setAside(JSON.parse(writers_json), `superseded-${seq}`);
      await store.write((tx) => tx.deleteFrom('withdrawals').where('run_id', '=', id).where('seq', '=', seq).execute());
    }
    const pending = await store.db
      .selectFrom('results')
      .select(['step_id', 'changes_json', 'publish_seq'])
      .where('run_id', '=', id)
      .where('publish_seq', 'is not', null)
      .orderBy('publish_seq')
      .execute();
    for (const { step_id: step, changes_json, publish_seq } of pending) {
      const changes: Changes = JSON.parse(changes_json ?? '[]');
      await applyChanges(store, artifactsDir, changes);
      const wasPending = await store.write(async (tx) => {
        const marking = tx.updateTable('results').set({ publish_seq: null }).where('publish_seq', '=', publish_seq);
        const row = await marking
          .where('run_id', '=', id)
          .where('step_id', '=', step)
          .returning('step_id')
          .executeTakeFirst();
        if (row)
          await appendEvents(tx, id, [{ type: 'artifacts.published', step, files: writtenPaths(changes).length }]);
        return row !== undefined;
      });
      // Another process got there first, and may have published later versions that these have just replaced.
      if (!wasPending) await this.#republish(changes);
    }
  }

  /** Takes these files out of the artifacts folder, and keeps each under its step's name, with any edits to them. Returns where. */
  async #setAside(writers: Writer[], name: string): Promise<string> {
    const { store, id, home, artifactsDir } = this.#run();
    const aside = join(home, 'runs', id, name);
    const versions = writers.flatMap(
      (writer): Changes => writer.changes.map(([path, entry]) => [`${writer.id}/${path}`, entry]),
    );
    const published = new Map(writers.flatMap(({ changes }) => changes));
    const edits = await listEdits(store, artifactsDir, published);
    await applyChanges(store, aside, [
      ...versions,
      ...edits.filter(([, entry]) => entry).map(([path, entry]): Changes[0] => [`as published/${path}`, entry]),
    ]);
    await this.#republish(writers.flatMap(({ changes }) => changes));
    return aside;
  }

  /** Makes these paths what the passed steps now say that they are. */
  async #republish(changes: Changes): Promise<void> {
    const { store, lineage, artifactsDir } = this.#run();
    const { files, conflicts } = await lineage.readPassed();
    for (const { path } of conflicts.flat()) files.delete(path);
    const paths = new Set(changes.map(([path]) => path));
    // A file may have been kept out only by one of these, whose place is above or below its own.
    const parents = new Set([...paths].flatMap(parentsOf));
    for (const path of [...files.keys()].filter(
      (other) => parents.has(other) || parentsOf(other).some((above) => paths.has(above)),
    ))
      paths.add(path);
    await applyChanges(
      store,
      artifactsDir,
      [...paths].map((path) => [path, files.get(path) ?? null]),
    );
  }
}
