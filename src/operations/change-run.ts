import { Graph } from '../core/graph.ts';
import { type Definition, readDefinition } from '../store/definitions.ts';
import type { RunRow } from '../store/tables.ts';
import type { Transition } from '../worker/transitions.ts';
import type { Backend } from './host.ts';
import { requireRun } from './lookup.ts';

export interface Change extends Transition {
  run: RunRow;
  definition: Definition;
}

/** Changes a stored run in one transaction. If `change` throws, nothing has changed. */
export async function changeRun<T>(
  { store, queue }: Backend,
  id: string,
  change: (change: Change) => Promise<T>,
): Promise<T> {
  await queue.start();
  return store.forRun(id).write(async (tx) => {
    const run = await requireRun(tx, id);
    const definition = await readDefinition(tx, id);
    return change({ tx, queue, runId: id, graph: new Graph(definition.workflow.steps), run, definition });
  });
}
