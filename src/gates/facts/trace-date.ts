import { comparePeriods, type DateMention, type Period, readDates } from '../../language/dates.ts';
import { MONTHS_BY_NAME } from '../../language/locales.ts';
import { ORDINALS } from '../../language/number-words.ts';
import { coversTerms, getLineTerms, type Subject } from './attribution.ts';
import { type EvidenceSet, type Line, listLines, type Passage } from './evidence/evidence-set.ts';
import { toKeyRanges } from './evidence/number-index.ts';
import type { LineRange } from './evidence/phrases.ts';
import { isDateTainted } from './evidence/taint.ts';
import { MAX_SCANNED_PASSAGES } from './trace-figure.ts';

export interface DateTrace {
  /** The line that has the date and fits the statement best. */
  match?: LineRange | undefined;
  isTied: boolean;
}

function isHeldBy(date: DateMention, stated: Period, { source }: Passage): boolean {
  return date.readings.some(
    ({ monthCount: _length, ...claimed }) =>
      comparePeriods(claimed, stated) === 'within' && !isDateTainted(source, stated),
  );
}

/** Where a line has the date: in its text, or in the headers above its cells. */
export function findDateInLine(date: DateMention, line: Line): LineRange | undefined {
  const { segment, passage } = line;
  const { reader } = passage.source.indexed;
  const isHeld = (stated: Period): boolean => isHeldBy(date, stated, passage);
  for (const field of segment.fields) {
    const stated = reader.readFieldDates(segment, field).find(({ readings }) => readings.some(isHeld));
    if (stated) return { ...line, range: { start: stated.start, end: stated.end } };
  }
  const isInHeader =
    segment.kind === 'row' && segment.fields.some((field) => reader.readCellPeriods(segment, field).some(isHeld));
  return isInHeader ? line : undefined;
}

/** A date can be spread over lines, or have its year stated only elsewhere in the passage. */
function findSplitDate(date: DateMention, passage: Passage): Line | undefined {
  const lines = listLines(passage);
  const periods = readDates(lines.map(({ segment }) => segment.span.text).join('\n')).flatMap(
    ({ readings }) => readings,
  );
  const years = [...periods, ...passage.source.indexed.reader.readLabel(passage.source.indexed.titleText).periods].map(
    ({ year }) => year,
  );
  const isYearStated = date.readings.some(({ year }) => years.includes(year));
  const year = date.readings[0]?.year;
  const isHeld = periods.some((stated) =>
    isHeldBy(date, isYearStated && year && !stated.year ? { ...stated, year } : stated, passage),
  );
  return isHeld ? (lines.find(({ segment }) => segment.span.text.includes(String(year))) ?? lines[0]) : undefined;
}

function findNumber(evidence: EvidenceSet, digits: string): number[] {
  return evidence.findByNumber(toKeyRanges(Number(digits), Number(digits) + (digits.length > 5 ? 0.99 : 0)));
}

/** The ids of the passages that may have a date written in digits alone, in any order of its parts. */
export function findNumericDate(evidence: EvidenceSet, { readings }: DateMention): number[] {
  const pad = (part: number | undefined): string => String(part ?? '').padStart(part ? 2 : 0, '0');
  const spellings = readings.flatMap(({ year, month, day }) =>
    year && month
      ? [
          `${year}${pad(month)}${pad(day)}`,
          `${month}${pad(day)}${year}`,
          `${month}${day ?? ''}${year}`,
          `${day ?? ''}${pad(month)}${year}`,
        ]
      : [],
  );
  return [...new Set(spellings.flatMap((digits) => findNumber(evidence, digits)))];
}

/** The postings of each way in which a date can be written. A whole date in digits counts for more than its parts. */
function listDatePostings(evidence: EvidenceSet, date: DateMention): number[][] {
  const whole = findNumericDate(evidence, date);
  const parts = date.readings.flatMap(({ decade, year = decade, quarter, month, day }) => {
    const names = [...MONTHS_BY_NAME].flatMap(([name, number]) => (number === month ? name : []));
    return [
      ...[year, day].flatMap((part) => (part ? [findNumber(evidence, String(part))] : [])),
      ...(month ? [names.flatMap((name) => evidence.findByWord(name))] : []),
      ...(quarter
        ? [evidence.findByWord('q'), evidence.findByWords([ORDINALS[quarter - 1] as string, 'quarter'])]
        : []),
    ];
  });
  return [...parts, whole, whole];
}

/** `passages` are those that bear most on the date's statement. */
export function traceDate(evidence: EvidenceSet, date: DateMention, subject: Subject, passages: Passage[]): DateTrace {
  const { year, day } = date.readings[0] ?? {};
  const countTerms = (line: Line): number => subject.terms.filter((term) => getLineTerms(line).has(term)).length;
  const mayHold = ({ segment }: Line): boolean =>
    !(year && day) || segment.span.text.includes(String(year).slice(2)) || segment.table?.rows[0] === segment;
  const search = (searched: Passage[]): DateTrace | undefined => {
    const lines = searched.flatMap(listLines).filter(mayHold);
    const counts = new Map(lines.map((line) => [line, countTerms(line)]));
    const match = Iterator.from(lines.sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0)))
      .map((line) => findDateInLine(date, line))
      .find(Boolean);
    if (match) return { match, isTied: coversTerms(subject, match, (term) => getLineTerms(match).has(term), false) };
    const split = Iterator.from(searched)
      .map((passage) => findSplitDate(date, passage))
      .find(Boolean);
    return split && { match: split, isTied: false };
  };
  const searchIndex = (): DateTrace | undefined =>
    Iterator.from(evidence.rankPassages(listDatePostings(evidence, date), MAX_SCANNED_PASSAGES / 2))
      .map(({ passage }) => search([passage]))
      .find(Boolean);
  return (
    search(passages) ?? (evidence.passageCount > MAX_SCANNED_PASSAGES ? searchIndex() : undefined) ?? { isTied: false }
  );
}
