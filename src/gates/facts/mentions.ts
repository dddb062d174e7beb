import { type Field, getFieldText, type Segment, type Table } from '../../documents/document.ts';
import { isDashCell } from '../../documents/table.ts';
import { type DateMention, type Period, readDates } from '../../language/dates.ts';
import { type Figure, readFigures, readImpliedFigures } from '../../language/figures.ts';
import type { DecimalMark } from '../../language/locales.ts';
import { ORDINALS } from '../../language/number-words.ts';
import { listTerms } from '../../language/terms.ts';
import { findLabelUnit, findNotedCurrency, listNotedScales, PERCENT, type Unit } from '../../language/units.ts';
import { describeClauses } from './clauses.ts';

/** A figure with what its segment says about it. Statements and evidence are read the same way. */
export interface Mention {
  /** Its offsets index the segment's text. */
  figure: Figure;
  segment: Segment;
  field: Field;
  /** It is a whole cell or a record's value, so its labels, and no sentence, say what it is. */
  isCell: boolean;
  /** Each text that can name it, as terms: its clause, or each text cell of its row. */
  names: string[][];
  /** The terms of `names`, its column and its section. */
  terms: Set<string>;
  periods: Period[];
  /** `periods` are from elsewhere in the sentence, or there are none. */
  isPeriodInferred: boolean;
  /** The periods that its sentence compares it with, as 2023 in `$48 million, up from $41 million in 2023`. */
  comparedPeriods: Period[];
  /** It is what another figure is compared with, as in `up from $41 million`, and states no period of its own. */
  isBaseline: boolean;
  /** If it is the size of a change: its direction, or 0 if that is not stated. */
  change?: -1 | 0 | 1 | undefined;
  /** What a header or a caption says that a bare number is in. */
  notedScales: number[];
  notedUnit?: Unit | undefined;
  /** What a note says that its bare amounts of money are in. Its other numbers, such as counts, are not. */
  notedCurrency?: Unit | undefined;
  /** It is an amount per share, to which no scale note applies. */
  isPerShare: boolean;
  /** It is a year, or is only implied by the wording, so it competes with no other figure. */
  isImplied: boolean;
}

/** Syntax that holds digits and is no figure: addresses, file names, versions, hashes, footnote marks and list numbers. */
const IDENTIFIER = new RegExp(
  [
    String.raw`\b(?:https?://|www\.)[^\s<>"|]+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+`,
    String.raw`(?<![\w./~-])[\w./~-]{0,200}[a-z\d]\.[a-z][a-z\d]{1,7}(?::\d+(?:[-–:]\d+)?|#L\d+)?(?![\w.]\w|\w)`,
    String.raw`(?<=file|localhost|\x60):\d+(?:[-–:]\d+)?(?![\d.,%]\d|%)`,
    String.raw`\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}(?:-[\da-f]+)*\b|\b[vL]\d+(?:[.-]L?\d+)*\b|(?<!(?:is|was|rank|ranks|ranked|the) )#\d{2,}\b`,
    String.raw`\b(?!FY|CY)[A-Z][A-Za-z]+-\d[\d.-]*(?![\d%]|-?[a-z])`,
    String.raw`(?<![=:(,] ?)\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]|\^\(?\d+\)?|(?<=^|\s)\(?\d\d?\)(?= (?![mb]illion|thousand|percent)\p{L})|(?<=\p{L} ?)\(\d\)|^\d\d?(?:\.\d\d?)*\.(?= \p{L})`,
  ].join('|'),
  'gu',
);
const CHANGE_LABEL = /change|growth|increase|decrease|variance|yoy|\bvs\b|versus/i;

/** Blanks each range with a character that is neither a space nor a letter, so that all offsets hold. */
export function maskRanges(text: string, ranges: { start: number; end: number }[]): string {
  let [masked, offset] = ['', 0];
  for (const { start, end } of ranges) {
    if (start < offset) continue;
    masked += text.slice(offset, start) + '¤'.repeat(end - start);
    offset = end;
  }
  return masked + text.slice(offset);
}

export function maskIdentifiers(text: string): string {
  return text.replace(IDENTIFIER, (identifier) => '¤'.repeat(identifier.length));
}

/** What a header, a label or a caption says. */
interface LabelInfo {
  terms: string[];
  periods: Period[];
  scales: number[];
  unit: Unit | undefined;
  currency: Unit | undefined;
}

/** What the first column's headers and the first rows say of a whole table. */
interface TableNotes extends Pick<LabelInfo, 'scales' | 'currency'> {
  percentLabels: Set<string>;
}

/** Reads the segments of one document. */
export class MentionReader {
  readonly #decimalMark: DecimalMark;
  readonly #isEvidence: boolean;
  readonly #mentions = new WeakMap<Segment, Mention[]>();
  readonly #labels = new Map<string, LabelInfo>();
  readonly #tableNotes = new WeakMap<Table, TableNotes>();

  /** Evidence is read generously, with its years and implied figures, and a statement only for what it states. */
  constructor(decimalMark: DecimalMark, isEvidence: boolean) {
    this.#decimalMark = decimalMark;
    this.#isEvidence = isEvidence;
  }

  readLabel(label: string): LabelInfo {
    return this.#labels.getOrInsertComputed(label, () => {
      const text = maskIdentifiers(label.replaceAll('_', ' '));
      const dates = readDates(text);
      const periods = mergePeriods(dates.flatMap(({ readings }) => readings));
      return {
        terms: listTerms(maskRanges(text, dates)),
        periods,
        scales:
          label
            .split('\n')
            .map(listNotedScales)
            .findLast((scales) => scales.length > 0) ?? [],
        unit: findLabelUnit(label),
        currency: label.split('\n').map(findNotedCurrency).findLast(Boolean),
      };
    });
  }

  /** The headings and the caption, nearest last. */
  readContext({ headings, caption }: Segment): LabelInfo {
    return this.readLabel([...headings, caption].join('\n'));
  }

  readMentions(segment: Segment): Mention[] {
    return this.#mentions.getOrInsertComputed(segment, () =>
      segment.fields.flatMap((field) => this.#readField(segment, field)),
    );
  }

  /** The dates of a field, with offsets into the segment's text. */
  readFieldDates(segment: Segment, field: Field): DateMention[] {
    if (field.isNumeric) return [];
    const dates = readDates(maskIdentifiers(getFieldText(segment, field)));
    return dates.map((date) => ({ ...date, start: date.start + field.from, end: date.end + field.from }));
  }

  /** The period of a cell: that of its column, its row or its section, completed by a day that the caption gives all. */
  readCellPeriods(segment: Segment, field: Field): Period[] {
    const context = this.readContext(segment);
    const rowPeriods = segment.fields.flatMap((other) =>
      other.isNumeric || other === field ? [] : this.readLabel(getFieldText(segment, other)).periods,
    );
    const periods = [...this.readLabel(field.label).periods, ...rowPeriods];
    const quarter =
      ORDINALS.indexOf(/\b(?:first|second|third|fourth)\b/i.exec(field.label)?.[0].toLowerCase() ?? '') + 1;
    if (quarter && /quarter/i.test(`${field.label} ${segment.caption} ${segment.headings}`)) periods.push({ quarter });
    if (periods.length === 0) periods.push(...this.readLabel(segment.section ?? '').periods);
    if (periods.length === 0) return segment.kind === 'record' ? context.periods : [];
    const stub = segment.table?.headers.flatMap(
      (header) => this.readLabel(getFieldText(header, header.fields[0] as Field)).periods,
    );
    const shared = [...(stub ?? []), ...context.periods.toReversed()].find(({ year, day }) => day && !year);
    return mergePeriods(shared && !periods.some(({ month }) => month) ? [shared, ...periods] : periods);
  }

  #readTableNotes(table: Table): TableNotes {
    return this.#tableNotes.getOrInsertComputed(table, () => {
      const firstRow = table.rows.find(({ fields }) => fields.some(({ isNumeric }) => isNumeric));
      const noteRows = [...table.headers, ...table.rows.slice(0, 2).filter(({ fields }) => fields.length === 1)];
      const stubText = noteRows.map((row) => getFieldText(row, row.fields[0] as Field)).join(' ');
      // Financial tables give the percent sign only in a column's first row.
      const percentFields = firstRow?.fields.filter(
        (field) => field.isNumeric && getFieldText(firstRow, field).includes('%'),
      );
      const otherLabels = firstRow?.fields.filter((field) => !percentFields?.includes(field)).map(({ label }) => label);
      const percentLabels = new Set(percentFields?.map(({ label }) => label)).difference(new Set(otherLabels));
      return { scales: listNotedScales(stubText), currency: findNotedCurrency(stubText), percentLabels };
    });
  }

  #readField(segment: Segment, field: Field): Mention[] {
    const { figures, dates, masked } = this.#readFigures(segment, field);
    if (figures.length === 0) return [];
    const isLabelled = segment.kind === 'row' || segment.kind === 'record';
    const rowTexts = segment.fields
      .filter((other) => other !== field && !other.isNumeric)
      .map((other) => getFieldText(segment, other));
    const rowLabels = (isLabelled ? rowTexts : []).map((text) => this.readLabel(text));
    const column = this.readLabel(field.label);
    const section = this.readLabel(segment.section ?? '');
    const tableNotes = segment.table && this.#readTableNotes(segment.table);
    const rowLabel = segment.kind === 'row' ? rowLabels[0] : undefined;
    const scaleNotes = [
      rowLabel,
      column,
      section,
      tableNotes,
      this.readContext(segment),
      this.readLabel(field.isNumeric ? '' : masked),
    ];
    const isPerShare =
      /\.\d\d\b/.test(masked) &&
      /\bper (?:\w+ ){0,2}share\b|\bEPS\b/i.test(`${field.label} ${rowTexts[0]} ${segment.section}`);
    const cellPeriods = isLabelled ? this.readCellPeriods(segment, field) : [];
    const labelTerms = [...column.terms, ...section.terms, ...rowLabels.flatMap(({ terms }) => terms)];
    const rowNames = [
      ...rowLabels.map(({ terms }) => terms),
      ...(segment.kind === 'record' || rowLabels.length === 0 ? [column.terms] : []),
    ];
    const isChangeCell = field.isNumeric && CHANGE_LABEL.test(`${field.label} ${rowTexts[0]} ${segment.section}`);
    const clauses = field.isNumeric
      ? undefined
      : describeClauses(
          masked,
          figures.flatMap(({ figure, isImplied }) => (isImplied ? [] : figure)),
          dates,
        );
    // The brackets of a negative amount belong to it.
    const wholeCell =
      field.isNumeric && figures.length === 1 && /^\W{0,3}\(/.test(masked)
        ? { text: masked, start: field.from, end: field.to }
        : undefined;
    return figures.map(({ figure, isImplied }, index): Mention => {
      const clause =
        clauses &&
        (clauses[index] ?? {
          terms: listTerms(masked),
          periods: [],
          comparedPeriods: [],
          isPeriodInferred: true,
          isBaseline: false,
        });
      const isCell = isLabelled && !clause?.terms.length;
      const isNegative = figure.isNegative || (field.isNumeric && /^[^\d]*\(/.test(masked));
      return {
        figure: { ...figure, start: figure.start + field.from, end: figure.end + field.from, isNegative, ...wholeCell },
        segment,
        field,
        isCell,
        names: isCell ? rowNames : [clause?.terms ?? []],
        terms: new Set([...(clause?.terms ?? []), ...labelTerms]),
        periods: clause?.periods.length ? clause.periods : cellPeriods,
        isPeriodInferred: clause?.periods.length ? clause.isPeriodInferred : cellPeriods.length === 0,
        comparedPeriods: clause?.comparedPeriods ?? [],
        isBaseline: clause?.isBaseline ?? false,
        change: isChangeCell ? (isNegative ? -1 : 1) : clause?.change,
        notedScales: isPerShare ? [] : (scaleNotes.find((note) => note?.scales.length)?.scales ?? []),
        notedUnit: column.unit ?? rowLabel?.unit ?? (tableNotes?.percentLabels.has(field.label) ? PERCENT : undefined),
        notedCurrency: scaleNotes.find((note) => note?.currency)?.currency,
        isPerShare,
        isImplied,
      };
    });
  }

  #readFigures(segment: Segment, field: Field): { figures: FoundFigure[]; dates: DateMention[]; masked: string } {
    const text = getFieldText(segment, field);
    if (field.isNumeric && isDashCell(text)) {
      const zero = {
        text,
        start: 0,
        end: text.length,
        readings: [{ value: 0, step: 1, scale: 1 }],
        isNegative: false,
        isSpelled: false,
      };
      return { figures: this.#isEvidence ? [{ figure: zero, isImplied: false }] : [], dates: [], masked: text };
    }
    let plain = field.isNumeric ? text : maskIdentifiers(text);
    // Inline code is a claim only if it is nothing but a figure.
    if (!this.#isEvidence)
      plain = plain.replace(/`[^`]*`/g, (code) =>
        /^`[-$€£]?\d[\d.,]* ?(?:%|[a-z]*)`$/i.test(code) ? code : '¤'.repeat(code.length),
      );
    if (segment.kind === 'heading')
      plain = plain.replace(/^\d\d?(?:\.\d\d?)*[.):]?(?= \p{Lu})/u, (number) => '¤'.repeat(number.length));
    const dates = field.isNumeric ? [] : readDates(plain);
    const masked = maskRanges(plain, dates);
    // JSON has only one way to write a number.
    const decimalMark = segment.kind === 'record' && /^-?\d+\.\d+$/.test(text) ? '.' : this.#decimalMark;
    const figures = readFigures(masked, decimalMark).map((figure) => ({ figure, isImplied: false }));
    if (this.#isEvidence && !field.isNumeric) {
      const years = dates
        .filter((date) => /^\d+$/.test(date.text))
        .flatMap(({ text: digits, start, end }) => readFigures(digits, '.').map((year) => ({ ...year, start, end })));
      figures.push(
        ...[...years, ...readImpliedFigures(masked, decimalMark)].map((figure) => ({ figure, isImplied: true })),
      );
    }
    return { figures, dates, masked };
  }
}

interface FoundFigure {
  figure: Figure;
  isImplied: boolean;
}

/** A day or a quarter with no year belongs to each year that is stated apart from it, as in stacked headers. */
function mergePeriods(periods: Period[]): Period[] {
  const partial = periods.filter(({ year, decade }) => !year && !decade);
  if (partial.length !== 1 || periods.length === 1) return periods;
  return periods.filter((period) => period !== partial[0]).map((period) => ({ ...partial[0], ...period }));
}
