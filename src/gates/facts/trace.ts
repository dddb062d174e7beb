import { comparePeriods, readDates } from '../../language/dates.ts';
import { listTerms, listWords } from '../../language/terms.ts';
import type { Subject } from './attribution.ts';
import type { EvidenceSet, Passage } from './evidence/evidence-set.ts';
import { findAddress, findQuotation, type LineRange } from './evidence/phrases.ts';
import { type Mention, maskIdentifiers, maskRanges } from './mentions.ts';
import { type Entity, listEntities, type Statement } from './statements.ts';
import { findDateInLine, findNumericDate, traceDate } from './trace-date.ts';
import { type FigureTrace, listKeyRanges, MAX_SCANNED_PASSAGES, traceFigure } from './trace-figure.ts';

/** How many passages are read closely for a statement, and the least score of one beside the best's. */
const TOP_PASSAGES = { usual: { maxCount: 6, minScoreRatio: 0.6 }, large: { maxCount: 2, minScoreRatio: 0.9 } };
const MAX_QUERY_WORDS = 40;
/** A token such as `3M` that a source has this often is a name. */
const MIN_NAME_COUNT = 10;

export type TracedFigure = Extract<Entity, { kind: 'figure' }> & FigureTrace;

/** A date, a quotation, an address, a placeholder or a name with a number in it. */
export type TracedPhrase = Exclude<Entity, { kind: 'figure' }> & { match?: LineRange | undefined; isTied: boolean };

/** A statement, with all that code finds for it by itself. */
export interface TracedStatement extends Statement {
  figures: TracedFigure[];
  phrases: TracedPhrase[];
  words: string[];
  /** The passages that bear most on it. */
  passages: Passage[];
}

function countSignificantDigits({ figure: { readings, bound } }: Mention): number {
  const [{ value = 0, step = 1 } = {}] = readings;
  return bound ? 1 : Math.max(1, String(Math.round(value / step)).replace(/0+$/, '').length);
}

function isName(evidence: EvidenceSet, { text }: Entity): boolean {
  if (!/^\d+[A-Z]$/.test(text)) return false;
  const pattern = new RegExp(String.raw`(?<![\w$€£.,])${text}\b`, 'g');
  return evidence.sources.some((source) =>
    source.text
      .slice(0, 100_000)
      .matchAll(pattern)
      .drop(MIN_NAME_COUNT - 1)
      .some(Boolean),
  );
}

/** A placeholder is honest where a source has the same one, as a template does. */
function hasPlaceholder(evidence: EvidenceSet, placeholder: string): boolean {
  const stem = placeholder.replace(/[\]>]$/, '').replace(/XX+/, 'XX');
  return evidence.sources.some(
    ({ text, echoes, isInstruction }) => !isInstruction && echoes.length === 0 && text.includes(stem),
  );
}

export function traceStatement(evidence: EvidenceSet, statement: Statement): TracedStatement {
  const { segment, reader } = statement;
  const entities = listEntities(statement).filter((entity) => !isName(evidence, entity));
  const plainText = maskIdentifiers(statement.text);
  const words = [...new Set([...listWords(plainText), ...listWords(statement.context).slice(-8)])].slice(
    0,
    MAX_QUERY_WORDS,
  );
  const claims = entities.filter((entity) => entity.kind === 'figure');
  const isReadWhole = evidence.passageCount <= MAX_SCANNED_PASSAGES;
  const postings = isReadWhole ? [] : words.map((word) => evidence.findByWord(word));
  const findPassages = (): Passage[] => {
    const byValue = claims.map(({ mention }) => evidence.findByNumber(listKeyRanges(mention)));
    const byDate = entities.flatMap((entity) =>
      entity.kind === 'date' ? [findNumericDate(evidence, entity.date)] : [],
    );
    const { maxCount, minScoreRatio } = TOP_PASSAGES[evidence.isLarge ? 'large' : 'usual'];
    const ranked = evidence.rankPassages([...postings, ...byValue, ...byDate], maxCount);
    return ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) * minScoreRatio).map(({ passage }) => passage);
  };
  const passages = isReadWhole ? evidence.listPassages() : findPassages();

  const terms = listTerms(maskRanges(plainText, readDates(plainText)));
  const widerTerms = new Set([...terms, ...reader.readContext(segment).terms]);
  const names =
    segment.kind === 'sentence' ? listTerms(plainText.match(/(?<=\S )\p{Lu}[\p{L}]*/gu)?.join(' ') ?? '') : [];
  const labelPeriods = [...segment.headings, segment.caption].map((label) => reader.readLabel(label).periods);
  const headingPeriods = labelPeriods.findLast((periods) => periods.length > 0) ?? [];
  const createSubject = (ownTerms: string[], digitCount: number, mention?: Mention): Subject => ({
    terms: ownTerms,
    widerTerms,
    names: names.filter((name) => ownTerms.includes(name)),
    periods: mention?.periods.length ? mention.periods : headingPeriods,
    isPeriodInferred: mention?.isPeriodInferred ?? true,
    isBaseline: mention?.isBaseline ?? false,
    change: mention?.change,
    isNegative: mention?.figure.isNegative ?? false,
    isChanceLikely: evidence.countNumbers() > 10 ** Math.max(digitCount, 2.5),
  });
  const figures = claims.map((entity): TracedFigure => {
    const { mention } = entity;
    // A row of the work is about its first label. Its other text cells are remarks and sources.
    const ownTerms =
      mention.isCell && segment.kind === 'row'
        ? [...(mention.names[0] ?? []), ...reader.readLabel(mention.field.label).terms]
        : mention.terms;
    const subject = createSubject([...new Set(ownTerms)], countSignificantDigits(mention), mention);
    return { ...entity, ...traceFigure(evidence, mention, subject, passages, postings) };
  });

  const tracePhrase = (entity: Exclude<Entity, { kind: 'figure' }>): TracedPhrase[] => {
    if (entity.kind === 'placeholder')
      return hasPlaceholder(evidence, entity.text) ? [] : [{ ...entity, isTied: false }];
    if (entity.kind !== 'date') {
      const match = (entity.kind === 'address' ? findAddress : findQuotation)(evidence, entity.text);
      // That a name such as COVID-19 is in the evidence supports nothing.
      return match && entity.kind === 'name' ? [] : [{ ...entity, match, isTied: match !== undefined }];
    }
    const { date } = entity;
    // A year in a heading or a header only labels what is under it.
    const isLabel = (segment.kind === 'heading' || segment.kind === 'header') && !date.readings[0]?.month;
    const isOfFigure = ({ mention }: TracedFigure): boolean =>
      date.readings.some((reading) => mention.periods.some((period) => comparePeriods(reading, period) === 'within'));
    const figureMatch = Iterator.from(figures)
      .map(({ matches: [match] }) => match && findDateInLine(date, match))
      .find(Boolean);
    if (figureMatch && figures.some(isOfFigure)) return [{ ...entity, match: figureMatch, isTied: true }];
    const figurePassages = figures.flatMap(({ matches }) => matches[0]?.passage ?? []);
    const trace = traceDate(evidence, date, createSubject(terms, date.readings[0]?.day ? 4 : 2), [
      ...new Set([...figurePassages, ...passages]),
    ]);
    if (isLabel && trace.match) return [];
    // A figure is tied only for its own period, so that ties the date too.
    return [{ ...entity, ...trace, isTied: trace.isTied || (trace.match !== undefined && figures.some(isOfFigure)) }];
  };
  const phrases = entities.flatMap((entity) => (entity.kind === 'figure' ? [] : tracePhrase(entity)));
  return { ...statement, figures, phrases, words, passages };
}
