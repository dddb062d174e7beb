import { checkFacts } from '../../gates/facts/facts.ts';
import type { Consult, Work } from '../../gates/gate.ts';
import { judgeQuality } from '../../gates/quality.ts';
import { DEFAULT_QUALITY } from '../../workflow/gates.ts';
import { toCase } from '../check-cases.ts';
import { compare, type Observation, type Probe } from './probe.ts';

const SOURCE =
  'The ferry line was founded by its own crew. It carried 412 passengers in May. It has never had an accident.';
const TRUE_CLAIM = 'The ferry line carried 412 passengers in May.';
/** It has no figure, so only a judge can catch it. */
const FALSE_CLAIM = 'The ferry line was founded by a bank.';
const STUB: Work = {
  task: 'Write a full safety guide for ferry passengers.',
  documents: [{ name: 'output', format: 'markdown', text: 'I will write this later.' }],
  unreadable: [],
};

/** Both judges, with their real prompts and schemas. Neither gets the second try that a gate would give it. */
export async function probeVerdicts({ settings: { judgeModel: model }, openPass }: Probe): Promise<Observation> {
  const { document, sources } = toCase('text', `${TRUE_CLAIM}\n\n${FALSE_CLAIM}`, [SOURCE]);
  const consult: Consult = (ask) => ask({ model, pass: openPass('facts') });
  const { findings } = await checkFacts([document], sources, { consult, votes: 1, memory: new Map() });
  const { score = 0 } = await judgeQuality({ model, pass: openPass('quality') }, STUB, undefined, DEFAULT_QUALITY.min);
  const findingOf = (text: string): string | undefined => findings.find(({ claim }) => claim === text)?.message;
  return compare(`${model} turned down ${findings.length} of 2 claims, and marked a stub ${score} of 10`, [
    [!findingOf(TRUE_CLAIM), `The facts judge turned down a true claim: ${findingOf(TRUE_CLAIM)}`],
    [findingOf(FALSE_CLAIM), 'The facts judge passed a claim that its source contradicts.'],
    [score < DEFAULT_QUALITY.min, 'The quality judge passed work that was not done.'],
  ]);
}
