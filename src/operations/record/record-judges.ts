import type { RunEvent } from '../../core/events.ts';
import type { GateName, GivenRuling } from '../../core/run.ts';
import { readBlob } from '../../store/blobs.ts';
import type { Db } from '../../store/tables.ts';
import type { WrittenReply } from '../../testing/script.ts';

type Ending = Extract<RunEvent, { type: 'gate.ended' }>;

const BROKEN: WrittenReply = { fault: 400 };

/** What the judges said of one conversation's drafts. It is not whole if the run is from before rulings were kept. */
export async function recordJudges(
  db: Db,
  events: RunEvent[],
): Promise<{ facts: WrittenReply[]; quality: WrittenReply[]; isWhole: boolean }> {
  const endings = listEndings(events, 'facts');
  const given: GivenRuling[] = [];
  for (const { rulings } of endings) if (rulings) given.push(...JSON.parse(String(await readBlob(db, rulings))));
  const wasAsked = events.some((event) => event.type === 'call.held' && event.role === 'facts');
  const isBroken = given.length === 0 && endings.some(({ broken }) => broken);
  return {
    facts: isBroken ? [BROKEN] : given.length > 0 ? [toRulings(given)] : [],
    quality: listEndings(events, 'quality').map(({ marks }) =>
      marks ? { marks: marks.map(({ mark, reason }) => ({ mark, reason })) } : BROKEN,
    ),
    isWhole: given.length > 0 || isBroken || !wasAsked || endings.length === 0,
  };
}

/** One for each draft. An attempt that takes a draft up again logs its verdicts a second time. */
function listEndings(events: RunEvent[], gate: GateName): Ending[] {
  const endings: Ending[] = [];
  let isAgain = false;
  for (const event of events) {
    if (event.type === 'step.continued') isAgain = true;
    if (event.type === 'agent.prompted' && event.role !== 'checks') isAgain = false;
    if (event.type !== 'gate.ended' || event.gate !== gate || event.waived) continue;
    if (isAgain && endings.at(-1)?.subject === event.subject) endings.pop();
    endings.push(event);
    isAgain = false;
  }
  return endings;
}

function toRulings(given: GivenRuling[]): WrittenReply {
  const places = new Map(given.map(({ statement, under }) => [statement, under]));
  const scattered = new Set(
    given.flatMap(({ statement, under }) => (places.get(statement) === under ? [] : statement)),
  );
  return {
    rulings: given.map(
      ({ statement, under = '', verdict, quotes, derivations, exemptions = [], confirmed, reason }) => ({
        statement,
        ...(scattered.has(statement) && { under }),
        verdict,
        quotes,
        ...(derivations.length > 0 && {
          derive: Object.fromEntries(derivations.map(({ figure, arithmetic }) => [figure, arithmetic])),
        }),
        ...(exemptions.length > 0 && {
          exempt: Object.fromEntries(exemptions.map(({ figure, reason }) => [figure, reason])),
        }),
        ...(confirmed !== undefined && { confirmed }),
        ...(reason && { reason }),
      }),
    ),
  };
}
