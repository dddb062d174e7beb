import type { DateMention, Period } from '../../language/dates.ts';
import type { Figure } from '../../language/figures.ts';
import { findDirection, listTerms } from '../../language/terms.ts';

export const CLAUSE_BREAK =
  /[,;:()|—]|[.!?]\s|\b(?:and|but|while|whereas|with|which|including|or|compared|versus|vs|against|minus|plus|divided|multiplied)\b/;
const BASELINE_LEAD = /\b(?:from|compared (?:to|with)|versus|vs\.?|against|than)\s(?:[\p{L}-]+\s){0,4}$/iu;
const PRIOR_PERIOD =
  /\b(?:prior|previous|last|preceding)[ -](?:year|quarter|month|period)|(?:year|quarter|month) (?:ago|earlier|before)/i;
/** A date after these words is where a comparison starts, and not the period of the figure that follows. */
const START_DATE_LEAD = /\b(?:from|since|compared (?:to|with)|versus|than)\s$/i;

const isStartDate = (text: string, { start }: DateMention): boolean =>
  START_DATE_LEAD.test(text.slice(Math.max(0, start - 16), start));

/** What a sentence says of one of its figures. The fields are those of a `Mention`. */
interface Clause {
  terms: string[];
  periods: Period[];
  comparedPeriods: Period[];
  isPeriodInferred: boolean;
  isBaseline: boolean;
  change?: -1 | 0 | 1 | undefined;
}

/** A figure with the text and the dates that are nearer to it than to any other. */
interface Span {
  figure: Figure;
  from: number;
  lead: string;
  tail: string;
  /** The dates in `tail`. */
  trailing: DateMention[];
  /** An earlier figure is compared with it. */
  isComparison: boolean;
  /** It is where a change ends, as the second figure is in `from $431 million in 2022 to $482 million`. */
  isLater: boolean;
}

function splitAtFigures(text: string, stated: Figure[], dates: DateMention[]): Span[] {
  const findBreak = (from: number, to: number): number | undefined => {
    const offset = text.slice(from, to).search(CLAUSE_BREAK);
    return offset < 0 ? undefined : from + offset;
  };
  return stated.map((figure, index) => {
    const [before, after] = [stated[index - 1], stated[index + 1]];
    const from = before ? (findBreak(before.end, figure.start) ?? before.end) : 0;
    const to = findBreak(figure.end, after?.start ?? text.length) ?? after?.start ?? text.length;
    const lead = text.slice(Math.max(from, figure.start - 400), figure.start);
    const followsStart = before !== undefined && text.slice(0, before.start).endsWith('from ');
    return {
      figure,
      from,
      lead,
      tail: text.slice(figure.end, to),
      trailing: dates.filter((date) => date.start >= figure.end && date.start <= to && !isStartDate(text, date)),
      isComparison: before !== undefined && BASELINE_LEAD.test(lead),
      isLater: /\bnow\b/.test(lead) || (followsStart && /\bto\s$/.test(lead)),
    };
  });
}

/** The dates of what a sentence compares its figures with. `, or $9.02 per share` restates the figure before it. */
function findComparedDates(text: string, spans: Span[], dates: DateMention[]): Set<DateMention> {
  const compared = new Set(dates.filter((date) => isStartDate(text, date)));
  let isCompared = false;
  for (const [index, { lead, trailing, isComparison }] of spans.entries()) {
    isCompared = isComparison || spans[index + 1]?.isLater === true || (isCompared && /^\W*or\s$/.test(lead));
    if (isCompared) for (const date of trailing) compared.add(date);
  }
  return compared;
}

/** Gives each figure of a sentence the words and the period that are nearer to it than to any other. */
export function describeClauses(text: string, stated: Figure[], dates: DateMention[]): Clause[] {
  const isPaired = /\brespectively\b/.test(text) && dates.length > 1 && stated.length % dates.length === 0;
  const spans = splitAtFigures(text, stated, dates);
  const comparedDates = findComparedDates(text, spans, dates);
  const comparedPeriods = [...comparedDates].flatMap(({ readings }) => readings);
  const ownDates = dates.filter((date) => !comparedDates.has(date));
  let previous: Clause | undefined;
  const clauses = spans.map(({ figure, from, lead, tail, trailing, isComparison, isLater }, index): Clause => {
    const before = stated[index - 1];
    // A parenthesis with no figure in it names a source, and an opening such as `In short,` names nothing.
    const ownTerms = listTerms(
      `${lead.replace(/\([^()]*\)|^(?:In [a-z]+|\p{Lu}\p{Ll}+(?:ly|ever|fore)),/gu, ' ').replace(PRIOR_PERIOD, ' ')} ${tail.replace(PRIOR_PERIOD, ' ')}`,
    );
    const leading = ownDates.filter(({ start }) => !(isLater && before) && start >= from && start < figure.start);
    const own = isPaired ? dates.slice(index % dates.length).slice(0, 1) : trailing.length > 0 ? trailing : leading;
    const isBaseline =
      own.length === 0 && (isComparison || /\bfrom\s$/.test(lead) || PRIOR_PERIOD.test(`${lead} ${tail}`));
    const firstDates = ownDates.slice(0, 1).filter(({ start }) => !isLater || start < (before?.start ?? 0));
    const inherited =
      previous?.periods.length && !previous.isBaseline && !isLater
        ? previous.periods
        : firstDates.flatMap(({ readings }) => readings);
    const isLevel = /\b(?:to|from|at|was|were|is|are)\s(?:\w+ly\s|about\s)?$/.test(lead);
    const direction = findDirection(
      /^\W*(?:or)?\W*$/.test(lead) && previous?.change
        ? previous.change > 0
          ? 'up'
          : 'down'
        : `${lead.slice(-60)} ${tail.slice(0, 24).replace(/\bto\b.*/, '')}`,
    );
    const isChange = (direction !== 0 && !isLevel) || /\bchange[ds]?\b|growth/.test(lead);
    previous = {
      terms: ownTerms.length > 0 && !isComparison ? ownTerms : [...new Set([...(previous?.terms ?? []), ...ownTerms])],
      periods: own.length > 0 ? own.flatMap(({ readings }) => readings) : inherited,
      comparedPeriods,
      isPeriodInferred: own.length === 0 || (trailing.length === 0 && /\bnow\b/.test(lead)),
      isBaseline,
      change: isChange ? (figure.isNegative ? -1 : direction) : undefined,
    };
    return previous;
  });
  // Figures that only lead up to their noun, as in `3 to 5 depots`, take the words of the next.
  for (let index = clauses.length - 2; index >= 0; index--)
    if (clauses[index]?.terms.length === 0)
      Object.assign(clauses[index] as Clause, { terms: clauses[index + 1]?.terms });
  return clauses;
}
