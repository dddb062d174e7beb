import { WRITING_TOOLS } from './principal.ts';
import type { Reply } from './reply.ts';
import { describeRepair, type Verdict } from './run.ts';
import type { Agent, Step } from './workflow.ts';

/** What a coordinator may learn of a delegation. A fault quotes no finding, which might hold the very figure. */
export type Report = { answer: string } | { fault: string };

export const NO_TURNS_LEFT = 'It ran out of turns before it had an answer.';
const ASK = 'Put these right. Then give your whole answer again, with no word about this review.';

/** What follows from the gates' verdicts on a delegate's reply: its report, or another go. */
export function weighAnswer(
  { text, ending }: Reply,
  verdicts: Verdict[],
  repairs: number,
  mostRepairs: number,
): Report | { message: string; repairs: number } {
  const failed = verdicts.filter(({ passed }) => !passed);
  if (failed.length === 0) return { answer: text };
  if (ending === 'refused') return { fault: 'It declined to answer.' };
  if (ending === 'out_of_turns') return { fault: NO_TURNS_LEFT };
  const repairable = failed.filter(({ broken }) => !broken);
  if (repairable.length === 0) return { fault: `The ${failed[0]?.gate} gate could not decide on its answer.` };
  // A reply that the cap cut short is no fault of the delegate's.
  const used = repairs + Number(ending !== 'cut_by_cap');
  if (used <= mostRepairs) return { message: describeRepair(repairable, ASK), repairs: used };
  return { fault: `Its answer did not pass ${repairable.map(({ gate }) => `the ${gate} gate`).join(' or ')}.` };
}

function canWrite({ tools }: Agent): boolean {
  return tools.some((tool) => WRITING_TOOLS.includes(tool));
}

/** Whether the delegate only reads, and asks for nothing that holds for a whole process. It then reads where its coordinator may. */
export function isReader(agent: Agent, { confinement }: Step, coordinator: Agent): boolean {
  const { name, runtime, skills, mounts, network, secrets = [], approve = [], env } = agent;
  const isConfinedAlone = confinement?.agents.includes(name) && !confinement.agents.includes(coordinator.name);
  return (
    ['direct', 'claude-code'].includes(runtime) &&
    !canWrite(agent) &&
    !isConfinedAlone &&
    !network &&
    [skills, mounts, secrets, approve, Object.keys(env)].every((own) => own.length === 0)
  );
}
