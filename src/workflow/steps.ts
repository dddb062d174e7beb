import { messageOf } from '../core/errors.ts';
import { valueAt } from '../core/json.ts';
import { type Gates, listAgentsOf, type Need, type Step } from '../core/workflow.ts';
import { DEFAULT_AGENT, type LoadedAgent } from './agents.ts';
import { decideConfinement } from './confinement.ts';
import { loadDelegation } from './delegation.ts';
import { DEFAULT_GATES, loadGates } from './gates.ts';
import { type Loading, readEnv } from './loading.ts';
import { checkManagedStep, requireDelegatesWaiver } from './managed.ts';
import { loadNested } from './nested.ts';
import { compileOutputSchema, describeSchemaFault } from './output-schema.ts';
import { loadPlan } from './plan.ts';
import { loadRepeat } from './repeat.ts';
import { routeStep } from './route.ts';
import type { StepEntry } from './schema.ts';
import { suggest } from './suggest.ts';
import { unwrapExpression } from './templates.ts';

const DEFAULT_TIMEOUT_MS = 60 * 60_000;
const DEFAULT_DELAY_MS = 2000;
/** A command may not be safe to repeat, so it is retried only when asked. */
const DEFAULT_ATTEMPTS = { prompt: 3, plan: 3, workflow: 1, run: 1, approval: 1 };

const KINDS = ['prompt', 'run', 'approval', 'plan', 'workflow'] as const;
const AGENT_KEYS = ['agent', 'requires', 'minScore', 'fallback', 'delegates', 'maxDelegations', 'continue', 'fork'];
const WORK_KEYS = [
  'gates',
  'env',
  'budget',
  'timeout',
  'retry',
  'artifacts',
  'sandbox',
  'once',
  'secrets',
  'mounts',
  'network',
];
const FOREIGN_KEYS = {
  prompt: ['with', 'mounts', 'network'],
  plan: ['with', 'repeat', ...AGENT_KEYS, 'each', 'once', 'mounts', 'network'],
  run: ['with', ...AGENT_KEYS],
  approval: ['with', 'repeat', ...AGENT_KEYS, ...WORK_KEYS],
  workflow: [...AGENT_KEYS, ...WORK_KEYS.filter((key) => key !== 'budget'), 'each', 'output'],
};

export async function loadStep(
  loading: Loading,
  name: string,
  entry: StepEntry,
  agents: Map<string, LoadedAgent>,
  defaultGates: Gates,
): Promise<Step> {
  const { source, raw } = loading;
  const path = ['steps', name];
  const has = (...keys: string[]): boolean => valueAt(raw, [...path, ...keys]) !== undefined;
  const kinds = KINDS.filter((key) => has(key));
  const [kind = 'prompt'] = kinds;
  if (kinds.length !== 1) {
    const message = `The step ${name} has ${kinds.length > 1 ? `both ${kinds[0]} and ${kinds[1]}` : 'neither prompt nor run'}.`;
    source.report(path, message, 'Give it prompt for an agent, run for a shell command, or approval for a person.', {
      key: true,
    });
  }
  for (const key of FOREIGN_KEYS[kind].filter((foreign) => has(foreign))) {
    const hint =
      key === 'with'
        ? 'It is for a workflow step.'
        : kind === 'prompt'
          ? 'Give it to the agent.'
          : `Remove it, or use prompt in place of ${kind}.`;
    source.report([...path, key], `${kind === 'approval' ? 'An' : 'A'} ${kind} step has no ${key}.`, hint, {
      key: true,
    });
  }
  if (entry.output) {
    await compileOutputSchema(entry.output).catch((error) => {
      const reason = describeSchemaFault(messageOf(error), 'output');
      const hint = 'Write it as { type: object, properties: { name: { type: string } }, required: [name] }.';
      source.report([...path, 'output'], `output is not a valid JSON Schema: ${reason}.`, hint);
    });
  }
  const common = {
    name,
    needs: mergeNeeds(entry),
    if: entry.if === undefined ? undefined : unwrapExpression(String(entry.if)),
    each: typeof entry.each === 'string' ? unwrapExpression(entry.each) : entry.each,
    output: entry.output,
    env: readEnv(loading, entry.env, [...path, 'env'], kind !== 'run'),
    capNanos: entry.budget,
    timeoutMs: entry.timeout ?? DEFAULT_TIMEOUT_MS,
    retry: {
      attempts: entry.retry?.attempts ?? DEFAULT_ATTEMPTS[entry.retry ? 'prompt' : kind],
      delayMs: entry.retry?.delay ?? DEFAULT_DELAY_MS,
    },
    artifacts: entry.artifacts,
    once: entry.once,
    secrets: entry.secrets,
    gates: await loadGates(loading, entry.gates, defaultGates, [...path, 'gates']),
  };

  if (kind === 'run') {
    for (const gate of ['facts', 'quality'].filter((key) => has('gates', key) && !has('gates', key, 'waive'))) {
      source.report([...path, 'gates', gate], `A run step has no ${gate} gate.`, 'Remove it, or use checks.', {
        key: true,
      });
    }
  }
  if (kind === 'workflow') return { ...common, gates: DEFAULT_GATES, ...(await loadNested(loading, name, entry)) };
  if (kind === 'approval') return { ...common, kind, question: entry.approval ?? '', gates: DEFAULT_GATES };
  const step: Step =
    kind === 'run'
      ? { ...common, kind, command: String(entry.run ?? '') }
      : kind === 'plan'
        ? { ...common, ...loadPlan(loading, name, entry.plan, agents) }
        : {
            ...common,
            kind,
            ...routeStep(loading, name, entry, findAgentName(loading, name), agents),
            prompt: entry.prompt ?? '',
            follows: entry.continue ?? entry.fork,
          };
  if (step.kind === 'prompt') step.delegation = loadDelegation(loading, name, entry, agents);
  if (kind !== 'plan') step.repeat = loadRepeat(loading, name, entry);
  checkAgents(loading, step, agents);
  checkManagedStep(loading, step, agents);
  const delegatesWaiver = requireDelegatesWaiver(loading, step, entry, agents);
  if (step.kind === 'prompt') step.delegatesWaiver = delegatesWaiver;
  const remembering = kind === 'run' ? [] : listAgentsOf(step).filter((agent) => agents.get(agent)?.hasMemory);
  if (remembering.length > 0) step.remembering = remembering;
  return { ...step, ...decideConfinement(loading, step, entry, agents) };
}

/** A step that goes on from another's conversation has that step's agent, unless it names one. */
function findAgentName({ raw }: Loading, name: string): string {
  const seen = new Set<unknown>();
  for (let step: unknown = name; typeof step === 'string' && !seen.has(step);) {
    seen.add(step);
    const entry = valueAt(raw, ['steps', step]);
    const agent = valueAt(entry, ['agent']);
    if (typeof agent === 'string') return agent;
    step = valueAt(entry, ['continue']) ?? valueAt(entry, ['fork']);
  }
  return DEFAULT_AGENT;
}

function checkAgents({ source, raw }: Loading, step: Step, agents: Map<string, LoadedAgent>): void {
  for (const name of listAgentsOf(step).filter(
    (agent) => !agents.has(agent) && valueAt(raw, ['agents', agent]) === undefined,
  )) {
    const path = [
      'steps',
      step.name,
      ...(step.kind === 'plan'
        ? ['plan']
        : step.kind === 'prompt' && name === step.agent
          ? ['agent']
          : step.kind === 'prompt' && step.fallback?.includes(name)
            ? ['fallback']
            : step.kind === 'prompt' && step.delegation?.agents.some((one) => one.name === name)
              ? ['delegates']
              : ['gates', 'checks']),
    ];
    const hint = suggest(name, Object.keys(valueAt(raw, ['agents']) ?? {}), 'Define it under agents.');
    source.report(path, `There is no agent named ${name}.`, hint);
  }
}

function mergeNeeds({ needs = [], continue: continued, fork }: StepEntry): Need[] {
  const merged = new Map<string, Need>();
  for (const need of [needs, continued ?? fork ?? []].flat()) {
    const { step, allow = [] } = typeof need === 'string' ? { step: need } : need;
    merged.set(step, { step, allow: [...(merged.get(step)?.allow ?? []), ...allow] });
  }
  return [...merged.values()];
}
