import type { MessagesRequest } from '../gateway/request.ts';
import type { ScriptedReply } from './script.ts';

type ScriptedRuling = NonNullable<ScriptedReply['rulings']>[number];

interface Excerpt {
  kind?: string;
  lines: Record<string, string>;
}

/** A figure, and the words that follow each kind of hint on it. */
interface Hints {
  figure: string;
  likely?: string;
  occurs?: string;
  sum?: string;
  looks_like?: string;
  may_be?: string;
}

interface Statement {
  id: number;
  under?: string;
  text: string;
  figures?: string[];
  see?: string[];
  rejected?: string;
}

/** A request for rulings has `statements`, and one for a second opinion has `items`. */
export interface FactsMaterial {
  evidence?: Excerpt[];
  statements?: Statement[];
  items?: (Omit<Statement, 'figures'> & Hints & { arithmetic?: string })[];
}

interface Line {
  id: string;
  /** Its words and numbers, each between spaces. */
  words: string;
  isInstruction: boolean;
}

/** How often the script's rulings on a statement have been used, after counting this use if `isNew`. */
export type CountUses = (statementKey: string, isNew: boolean) => number;

const CALENDAR_FACTORS = ['2', '3', '4', '5', '7', '12', '24', '30', '52', '60', '365'];
const CALLS_FOR_FACTOR =
  /\b(?:per|each|every|average|mean|half|double|twice|triple|annual|cagr|(?:hour|dai|day|week|month|quarter|year|minute|second))/i;

const flattenWords = (text: string): string =>
  ` ${
    text
      .toLowerCase()
      .match(/\p{L}+|\d+(?:\.\d+)?/gu)
      ?.join(' ') ?? ''
  } `;

/** Whether a call follows up an earlier one, and so takes that one's reply from the script. */
export function isFollowUp({ messages }: MessagesRequest, { items, statements }: FactsMaterial): boolean {
  return messages.length > 1 || items !== undefined || (statements?.some(({ rejected }) => rejected) ?? false);
}

function listLines({ evidence = [] }: FactsMaterial): Line[] {
  return evidence.flatMap(({ kind, lines }) =>
    Object.entries(lines).map(([id, text]) => ({
      id,
      words: flattenWords(text),
      isInstruction: kind === 'instruction',
    })),
  );
}

/** The lines that have a quote, or that a quote of several sentences spans. */
function findQuoted(quote: string, lines: Line[]): string[] {
  const words = flattenWords(quote);
  const holder = lines
    .toSorted((a, b) => Number(a.isInstruction) - Number(b.isInstruction))
    .find((line) => line.words.includes(words));
  if (holder) return [holder.id];
  const parts = quote.split(/\n|(?<=[.!?]) |…/).filter((part) => flattenWords(part).trim());
  return parts.length > 1 ? parts.flatMap((part) => findQuoted(part, lines)) : [];
}

/** A line that has every longer word of the statement. */
function findStatingLine(text: string, lines: Line[]): string | undefined {
  const words = flattenWords(text)
    .split(' ')
    .filter((word) => word.length > 3);
  return words.length < 2
    ? undefined
    : lines.find((line) => !line.isInstruction && words.every((word) => line.words.includes(` ${word} `)))?.id;
}

function findRuling(
  { rulings = [] }: ScriptedReply,
  { under = '', text }: Statement,
  useIndex: number,
): ScriptedRuling | undefined {
  const isSameText = (scripted: string | undefined): boolean =>
    scripted !== undefined &&
    flattenWords(scripted.replaceAll('‹code›', '')) ===
      flattenWords(scripted.includes('‹code›') ? text.replace(/`[^`]*`/g, '') : text);
  const own = rulings.filter((ruling) => isSameText(ruling.statement) && (ruling.under ?? under) === under);
  return (
    own[Math.min(useIndex, own.length - 1)] ?? rulings.find(({ claim }) => claim !== undefined && text.includes(claim))
  );
}

function toCount(figure: string, quotes: string[], isOnlyCount: boolean): string {
  const items = isOnlyCount ? quotes : quotes.slice(0, Number.parseInt(figure, 10) || undefined);
  return `count(${items.map((item) => JSON.stringify(item)).join(', ')})`;
}

function parseHints(listed: string): Hints {
  const [figure = '', ...hints] = listed.split(' | ');
  return { ...Object.fromEntries(hints.map((hint) => hint.split(/ (.*)/s, 2))), figure };
}

const listHintedIds = ({ likely, occurs }: Hints): string[] => (likely ?? occurs)?.split(' ') ?? [];

/** `besideIds` are the lines that hold the statement's other figures. */
function answerFigure(
  hints: Hints,
  ruling: ScriptedRuling | undefined,
  quotedIds: string[],
  besideIds: string[],
  lines: Line[],
): string {
  const { figure, likely, sum, looks_like: wording } = hints;
  const { derive = {}, exempt = {}, quotes = [] } = ruling ?? {};
  if (exempt[figure]) return `${figure} !${exempt[figure]}`;
  const removeSign = (text: string): string => text.replace(/^[-−]/, '');
  const arithmetic =
    derive[figure] ?? Object.entries(derive).find(([name]) => removeSign(name) === removeSign(figure))?.[1];
  if (arithmetic && !likely) {
    const isOnlyCount = Object.values(derive).filter((one) => one === 'count').length === 1;
    return `${figure} = ${arithmetic === 'count' ? toCount(figure, quotes, isOnlyCount) : arithmetic} @${[...quotedIds, ...besideIds].join(' ')}`;
  }
  const hintedIds = listHintedIds(hints);
  const citedId = hintedIds.find((id) => quotedIds.includes(id)) ?? likely;
  if (citedId) return `${figure} @${citedId}`;
  if (sum) return `${figure} = ${sum}`;
  if (wording) return `${figure} !${wording}`;
  const findLine = (id: string): Line | undefined => lines.find((line) => line.id === id);
  const digits = flattenWords(figure.replace(/[^\d.,]/g, ' '));
  const quotedHolderId = quotedIds.find((id) => findLine(id)?.words.includes(digits));
  // An instruction supports only a fact that it states, which code reports as `likely`.
  return `${figure} @${quotedHolderId ?? hintedIds.find((id) => !findLine(id)?.isInstruction) ?? ''}`;
}

/**
 * Approves whatever the script does not rule on, so that what blocks a step is the gate's own code. It cites only lines
 * that hold a figure or state the statement, and takes any other statement for no claim.
 */
export function answerFacts(
  request: MessagesRequest,
  material: FactsMaterial,
  reply: ScriptedReply,
  countUses: CountUses,
): ScriptedReply {
  const getRuling = (statement: Statement, isNew: boolean): ScriptedRuling | undefined =>
    findRuling(reply, statement, countUses(`${statement.under ?? ''}\n${statement.text}`, isNew) - 1);
  if (material.items) {
    const answers = material.items.map((item) => {
      const ruling = getRuling(item, false);
      const isPlausible = item.arithmetic
        ? CALENDAR_FACTORS.includes(item.figure) && CALLS_FOR_FACTOR.test(item.text)
        : Boolean(item.looks_like ?? item.may_be ?? ruling?.exempt?.[item.figure]);
      return { id: item.id, needs_source: !(ruling?.confirmed ?? isPlausible) };
    });
    return { json: { answers } };
  }

  const lines = listLines(material);
  let under = '';
  const statements = (material.statements ?? []).map((statement) => {
    under = statement.under ?? under;
    return { statement, ruling: getRuling({ ...statement, under }, !isFollowUp(request, material)) };
  });

  const rulings = statements.map(({ statement, ruling }) => {
    const { id, text, figures = [], see = [] } = statement;
    const quotedIds = (ruling?.quotes ?? []).flatMap((quote) => findQuoted(quote, lines));
    const unseenQuotes = (ruling?.quotes ?? []).filter((quote) => findQuoted(quote, lines).length === 0);
    const statingIds = figures.length > 0 || see.length > 0 ? see : [findStatingLine(text, lines) ?? []].flat();
    const at = ruling?.quotes ? quotedIds : statingIds;
    const besideIds = figures.flatMap((listed) => listHintedIds(parseHints(listed)).slice(0, 1));
    const entries = figures.map((listed) => answerFigure(parseHints(listed), ruling, quotedIds, besideIds, lines));
    const isClaim = figures.length > 0 || at.length > 0 || Boolean(ruling?.quotes?.length);
    const verdict =
      ruling?.verdict === 'supported' && !isClaim
        ? 'not_a_claim'
        : (ruling?.verdict ?? (isClaim ? 'supported' : 'not_a_claim'));
    return {
      id,
      figures: entries,
      // The lines of a sum are shown with its operands.
      at: [...(verdict === 'supported' && ruling?.derive ? [] : at), ...unseenQuotes],
      reason: ruling?.reason ?? reply.reason ?? '',
      verdict,
    };
  });
  return { json: { rulings } };
}
