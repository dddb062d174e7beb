import { resolve } from 'node:path';
import { type Alias, type Node, parseDocument, visit, type YAMLMap } from 'yaml';
import { UsageError } from '../core/errors.ts';
import { isObject, type JsonObject, valueAt } from '../core/json.ts';
import type { PromptStep } from '../core/workflow.ts';
import { readDefinition } from '../store/definitions.ts';
import { listParts } from '../workflow/plans/plan.ts';
import { Source } from '../workflow/source.ts';
import type { Backend } from './host.ts';
import { requireRun } from './lookup.ts';

/** The run's workflow file as it now is, with the tasks of one plan step as steps in its place. The last has its name. */
export async function exportPlan({ store: { db } }: Backend, id: string, name: string): Promise<string> {
  await requireRun(db, id);
  const { workflow, origin } = await readDefinition(db, id);
  const parts = listParts(workflow.steps, name);
  const last = parts.at(-1);
  if (!last) throw new UsageError(`The run ${id} has no plan step named ${name}.`);
  if (last.part?.round) throw new UsageError(`The plan of ${name} is not complete yet.`);
  if (!origin?.file) throw new UsageError(`The workflow of ${id} is in no file.`);
  const source = await Source.read(resolve(origin.cwd, origin.file), origin.cwd);
  const file = source.readValue();
  const written = valueAt(file, ['steps', name]);
  if (!isObject(written) || !written.plan) throw new UsageError(`${origin.file} no longer has the plan step ${name}.`);

  const { plan, needs = [], if: condition, output, description, gates, ...shared } = written;
  const planners = new Map(parts.filter(({ part }) => part?.round).map((planner) => [planner.name, planner]));
  const toEntry = (task: PromptStep): JsonObject => {
    const planner = planners.get(task.part?.by ?? '');
    const own = task.needs.filter(({ step }) => !planners.has(step));
    // A task that needs no other of its own plan comes after whatever its planner did.
    const isFirst = own.length === 0 && planner?.part?.round === 1;
    return JSON.parse(
      JSON.stringify({
        needs: isFirst ? needs : (own.length > 0 ? own : planner?.needs)?.map(({ step }) => step),
        if: isFirst ? condition : undefined,
        agent: task.agent,
        fallback: task.fallback,
        prompt: task.prompt,
        ...shared,
        ...(task === last
          ? { description, output, gates }
          : { gates: withoutResultGates(gates, Boolean(valueAt(file, ['gates', 'checks']))) }),
      }),
    );
  };

  const document = parseDocument(source.text);
  // An anchor may be inside the step that goes.
  const toValue = (_key: unknown, alias: Alias): Node =>
    document.createNode(alias.toJS(document), { aliasDuplicateObjects: false });
  visit(document, { Alias: toValue });
  const { items } = document.get('steps') as YAMLMap;
  const tasks = parts.filter((part) => !planners.has(part.name));
  const pairs = tasks.map((task) => document.createPair(task === last ? name : task.name, toEntry(task)));
  items.splice(
    items.findIndex(({ key }) => String(key) === name),
    1,
    ...pairs,
  );
  return document.toString({ lineWidth: 120 });
}

function withoutResultGates(gates: unknown, inheritsChecks: boolean): unknown {
  const checks = inheritsChecks ? [] : undefined;
  if (!isObject(gates)) return checks && { checks };
  return {
    ...gates,
    checks,
    quality: isObject(gates.quality) ? { ...gates.quality, rubric: undefined } : undefined,
  };
}
