import { rankAgents } from '../core/routing.ts';
import type { PromptStep } from '../core/workflow.ts';
import type { LoadedAgent } from './agents.ts';
import type { Loading } from './loading.ts';
import type { StepEntry } from './schema.ts';
import { suggest } from './suggest.ts';

/** The step's agents in the order in which they try. `named` is the one that it has without `requires`. */
export function routeStep(
  { source }: Loading,
  name: string,
  entry: StepEntry,
  named: string,
  agents: Map<string, LoadedAgent>,
): Pick<PromptStep, 'agent' | 'fallback' | 'scores'> {
  const { requires, minScore, fallback } = entry;
  const report = (key: string, message: string, hint: string): void =>
    source.report(['steps', name, key], message, hint, { key: true });
  const way = requires ? 'requires' : fallback && 'fallback';
  const rivals: (keyof StepEntry)[] = [
    'continue',
    'fork',
    'once',
    ...(requires ? (['agent', 'fallback'] as const) : []),
  ];
  const rival = rivals.find((key) => entry[key]);
  if (way && rival)
    report(
      way,
      `A step cannot have both ${way} and ${rival}.`,
      rival === 'once' ? 'The next agent would repeat what the last one did.' : 'Keep one.',
    );
  if (minScore !== undefined && !requires) report('minScore', 'minScore has no use without requires.', 'Remove it.');
  if (!requires) return { agent: named, fallback };

  const levels = new Map(
    [...agents].flatMap(([agent, { capabilities }]) => (capabilities ? [[agent, capabilities]] : [])),
  );
  const scores = Object.keys(requires).length > 0 ? rankAgents(levels, requires) : [];
  const [agent = named, ...others] = scores
    .filter(({ score }) => score > 0 && score >= (minScore ?? 0))
    .map((one) => one.agent);
  const [best] = scores;
  if (!best?.score) {
    const offered = [...new Set([...levels.values()].flatMap(Object.keys))];
    const wanted = Object.keys(requires);
    report(
      'requires',
      `No agent has ${wanted.join(' or ') || 'been asked for'}.`,
      suggest(wanted[0] ?? '', offered, 'Give an agent capabilities, such as { research: 0.9 }.'),
    );
  } else if (best.score < (minScore ?? 0))
    report(
      'minScore',
      `No agent scores ${minScore}. The best is ${best.agent}, with ${Number(best.score.toFixed(3))}.`,
      'Lower it, or add an agent.',
    );
  return { agent, fallback: others, scores };
}
