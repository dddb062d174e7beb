import { splitPart } from '../core/parts.ts';
import { clip, count } from '../core/text.ts';
import type { Step } from '../core/workflow.ts';
import { previewStep } from './preview.ts';

const SHAPES: Record<Step['kind'], [open: string, close: string]> = {
  prompt: ['(', ')'],
  plan: ['{{', '}}'],
  run: ['[', ']'],
  approval: ['{', '}'],
  joint: ['([', '])'],
  program: ['[', ']'],
};

/**
 * Mermaid reads a label as Markdown and HTML, and finds some keywords even inside quotes, such as `direction TB`.
 * So all but letters, digits and harmless spaces are written as character codes.
 */
function toLabel(lines: string[]): string {
  const encode = (line: string): string =>
    clip(line.replace(/\s+/g, ' ').trim(), 120).replace(
      /[^\p{L}\p{N} ,]|(?<=direction) /gu,
      (mark) => `#${mark.codePointAt(0)};`,
    );
  return `"${lines.map(encode).join('<br>')}"`;
}

/** The steps as a flowchart. The parts of a nested workflow, a repeated step or a plan are boxed together. */
export function toMermaid(steps: Step[]): string {
  // A step may be named `end` or `style`.
  const ids = new Map(steps.map(({ name }, at) => [name, `s${at + 1}`]));
  const parts = new Map<string | undefined, Step[]>();
  for (const step of steps) {
    let whole = splitPart(step.name)?.of;
    while (whole !== undefined && !ids.has(whole)) whole = splitPart(whole)?.of;
    parts
      .set(whole, parts.get(whole) ?? [])
      .get(whole)
      ?.push(step);
  }
  const draw = (step: Step): string[] => {
    const node = `${ids.get(step.name)}${SHAPES[step.kind].join(toLabel(describe(step)))}`;
    const inner = parts.get(step.name)?.flatMap(draw);
    if (!inner) return [node];
    return [
      `subgraph ${ids.get(step.name)}parts[${toLabel([step.name])}]`,
      ...[...inner, node].map((line) => `  ${line}`),
      'end',
    ];
  };
  const edges = steps.flatMap(({ name, needs }) =>
    needs.map(({ step, allow }) => {
      const arrow = allow.length > 0 ? `-.->|${toLabel([`even if ${allow.join(' or ')}`])}|` : '-->';
      return `${ids.get(step)} ${arrow} ${ids.get(name)}`;
    }),
  );
  const lines = [...(parts.get(undefined) ?? []).flatMap(draw), ...edges];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

function describe(step: Step): string[] {
  const { name, agents, team, each, until } = previewStep(step);
  return [
    name,
    agents.join(', then '),
    team && `with ${team.agents.join(', ')}`,
    each !== undefined && `each of ${typeof each === 'string' ? each : count(each.length, 'item')}`,
    step.if && `if ${step.if}`,
    until && `until ${until}`,
  ].flatMap((line) => line || []);
}
