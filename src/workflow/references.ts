import { Graph } from '../core/graph.ts';
import { valueAt } from '../core/json.ts';
import {
  findAgentsOf,
  findServersOf,
  listServerTemplates,
  type Step,
  taskOf,
  type Workflow,
} from '../core/workflow.ts';
import type { Loading } from './loading.ts';
import { shapeInputs } from './shapes.ts';
import type { Path } from './source.ts';
import { suggest } from './suggest.ts';
import { TemplateChecker } from './template-check.ts';

/** Checks all that one part of a workflow says about another: needs, and the names in templates. */
export function checkReferences(loading: Loading, { steps, inputs, agents, mcp }: Workflow): void {
  const { source, raw } = loading;
  checkConversations(loading, steps);
  const graph = new Graph(steps);
  const declared = Object.keys(valueAt(raw, ['steps']) ?? {});
  const isDeclared = new Set(declared);
  const pathOfNeed = (step: string, need: string): Path => {
    const key = ['continue', 'fork'].find((way) => valueAt(raw, ['steps', step, way]) === need);
    if (key) return ['steps', step, key];
    const path = ['steps', step, 'needs'];
    const at = [valueAt(raw, path)].flat().findIndex((entry) => (valueAt(entry, ['step']) ?? entry) === need);
    return Array.isArray(valueAt(raw, path)) ? [...path, at] : path;
  };

  for (const cycle of graph.findCycles()) {
    const [first = '', second = first] = cycle;
    const message = `These steps wait for each other: ${[...cycle, first].join(' needs ')}.`;
    source.report(pathOfNeed(first, second), message, 'Remove one of these needs.');
  }
  const inputsShape = shapeInputs(inputs);
  for (const step of steps) {
    const path = ['steps', step.name];
    for (const { step: need } of step.needs.filter((candidate) => !isDeclared.has(candidate.step))) {
      const hint = need.includes(',')
        ? `Write a list: [${need}].`
        : suggest(
            need,
            declared.filter((name) => name !== step.name),
            'Remove the need.',
          );
      source.report(pathOfNeed(step.name, need), `There is no step named ${need}.`, hint);
    }
    const checker = new TemplateChecker(source, graph, step, inputsShape, declared);
    checker.checkControl(path);
    if (step.repeat)
      checker.checkRepeat(step.repeat.until, step.output ?? { type: 'string' }, [...path, 'repeat', 'until']);
    if (step.kind === 'joint' && step.joint.type === 'enter') {
      const { until, arguments: given } = step.joint;
      if (until) checker.checkRepeat(until, step.output ?? {}, [...path, 'repeat', 'until']);
      for (const { name, template = '' } of given) checker.checkTemplate(template, [...path, 'with', name]);
    }
    for (const [name, value] of Object.entries(step.env)) checker.checkTemplate(value, [...path, 'env', name]);
    const checksPath = valueAt(raw, [...path, 'gates', 'checks']) ? [...path, 'gates', 'checks'] : ['gates', 'checks'];
    for (const [at, check] of step.gates.checks.entries())
      if (typeof check === 'string') checker.checkCommand(check, [...checksPath, at]);
    if (step.kind === 'run') checker.checkCommand(step.command, [...path, 'run']);
    else checker.checkTemplate(taskOf(step), [...path, step.kind]);
    for (const server of findServersOf({ agents, mcp }, step))
      for (const template of listServerTemplates(server)) checker.checkTemplate(template, ['mcp', server.name]);
    for (const agent of findAgentsOf({ agents }, step)) {
      const agentPath = ['agents', agent.name];
      for (const [name, value] of Object.entries(agent.env)) checker.checkTemplate(value, [...agentPath, 'env', name]);
      checker.checkTemplate(agent.prompt, [...agentPath, 'prompt']);
    }
  }
}

function checkConversations({ source, raw }: Loading, steps: Step[]): void {
  const byName = new Map(steps.map((step) => [step.name, step]));
  const continuers = new Map<string, string>();
  for (const step of steps) {
    const earlier = step.kind === 'prompt' && step.follows ? byName.get(step.follows) : undefined;
    if (!earlier || step.kind !== 'prompt') continue;
    const has = (key: string): boolean => valueAt(raw, ['steps', step.name, key]) !== undefined;
    const way = has('continue') ? 'continue' : 'fork';
    const report = (message: string, hint: string): void => source.report(['steps', step.name, way], message, hint);
    if (has('continue') && has('fork')) report(`The step ${step.name} has both continue and fork.`, 'Keep one.');
    else if (earlier.kind !== 'prompt' || earlier.each !== undefined || earlier.fallback || earlier.repeat)
      report(
        `${earlier.name} has no one conversation to ${way}.`,
        'Name a prompt step that has no each, repeat, requires or fallback.',
      );
    else if (earlier.agent !== step.agent)
      report(
        `The conversation of ${earlier.name} is with the agent ${earlier.agent}.`,
        `Remove agent from ${step.name}.`,
      );
    else if (way === 'continue' && (step.each !== undefined || continuers.has(earlier.name))) {
      const rival = continuers.get(earlier.name) ?? 'each other instance';
      report(
        `The conversation of ${earlier.name} is also continued by ${rival}.`,
        'Use fork, or continue the later step.',
      );
    } else if (way === 'continue') continuers.set(earlier.name, step.name);
  }
}
