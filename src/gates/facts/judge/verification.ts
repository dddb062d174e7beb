import type { Citation, Exemption, ExemptionReason, Finding } from '../../../core/run.ts';
import { clip } from '../../../core/text.ts';
import { readDates } from '../../../language/dates.ts';
import { listTokens } from '../../../language/terms.ts';
import { verifyArithmetic } from '../arithmetic.ts';
import { type Assessment, buildClaim, describeLine, reportAbsent } from '../assessment.ts';
import { createCitation, type EvidenceSet, type Line } from '../evidence/evidence-set.ts';
import { findQuotation } from '../evidence/phrases.ts';
import { isPhraseTainted } from '../evidence/taint.ts';
import type { Mention } from '../mentions.ts';
import { addDerivations, isUsedAsConstant, listOperands } from '../offline.ts';
import { createSupport, type EarlierFigure, type Support, supportByCalculation, toOperand } from '../support.ts';
import type { TracedFigure, TracedPhrase, TracedStatement } from '../trace.ts';
import { findDateInLine } from '../trace-date.ts';
import { listMatches, listSourceFigures, sortMatches } from '../trace-figure.ts';
import type { FigureEntry, Ruling } from './rulings.ts';
import type { ExemptionRequest } from './second-opinion.ts';

export interface JudgedAssessment extends Assessment {
  /** What the statement passes on only if a second judge agrees. */
  exemptionRequests: ExemptionRequest[];
  /** Set if the findings may be the judge's slip and not the writer's: what to tell the judge when it is asked again. */
  rejection?: string | undefined;
}

/** Whether the second judge has agreed. Until it has been asked, every request counts as agreed. */
export type IsAgreed = (request: ExemptionRequest) => boolean;

const isLineId = (reference: string): boolean => /^\s*\d+\.\d+\s*$/.test(reference);

/** A line is cited by its id, or by words that it has, as a script cites one that the judge was not sent. */
export function findLines(evidence: EvidenceSet, references: string[] = []): Line[] {
  return [...new Set(references)].flatMap(
    (reference) => (isLineId(reference) ? evidence.findLine(reference) : findQuotation(evidence, reference)) ?? [],
  );
}

function findEntries({ figures }: Ruling, { text }: TracedFigure | TracedPhrase): FigureEntry[] {
  const normalize = (figure: string): string => figure.replace(/\s+/g, '').toLowerCase();
  const getDigits = (figure: string): string => figure.replace(/[^\d.]/g, '');
  const same = figures.filter(({ figure }) => normalize(figure) === normalize(text));
  return same.length > 0
    ? same
    : figures.filter(({ figure }) => getDigits(figure) !== '' && getDigits(figure) === getDigits(text));
}

/** The figure as the judge reads it. Words for a bound are language, and whether the value is within it is arithmetic. */
function applyBound(figure: TracedFigure, ruling: Ruling): Mention {
  const { mention } = figure;
  const bound = findEntries(ruling, figure).find((entry) => entry.bound)?.bound;
  return bound ? { ...mention, figure: { ...mention.figure, bound } } : mention;
}

/** Where each counted item is in `lines`, or the first that is not. No two items can share a word. */
function locateItems(items: string[], lines: Line[]): Citation[] | string {
  const tokens = lines.flatMap((line) => listTokens(line.segment.span.text).map((token) => ({ ...token, line })));
  const citations: Citation[] = [];
  for (const item of items) {
    const words = listTokens(item).map(({ text }) => text);
    const index = tokens.findIndex(
      (_, start) => words.length > 0 && words.every((word, offset) => tokens[start + offset]?.text === word),
    );
    const [first, last] = [tokens[index], tokens[index + words.length - 1]];
    if (!first || !last || isPhraseTainted(first.line.passage.source, item)) return item;
    for (const token of tokens.slice(index, index + words.length)) token.text = '';
    citations.push(
      createCitation(first.line, { start: first.start, end: last.line === first.line ? last.end : first.end }),
    );
  }
  return citations;
}

/** Checks a ruling against the evidence. Code overrules the judge on locations, arithmetic and quotations, and on nothing else. */
class RulingVerifier {
  readonly #supports = new Map<TracedFigure, Support>();
  readonly #errors = new Map<TracedFigure, string>();
  readonly #exemptions: Exemption[] = [];
  readonly #requests: ExemptionRequest[] = [];
  readonly #evidence: EvidenceSet;
  readonly #statement: TracedStatement;
  readonly #ruling: Ruling;
  readonly #earlier: EarlierFigure[];
  readonly #isAgreed: IsAgreed;

  constructor(
    evidence: EvidenceSet,
    statement: TracedStatement,
    ruling: Ruling,
    earlier: EarlierFigure[],
    isAgreed: IsAgreed,
  ) {
    this.#evidence = evidence;
    this.#statement = statement;
    this.#ruling = ruling;
    this.#earlier = earlier;
    this.#isAgreed = isAgreed;
  }

  verify(): JudgedAssessment {
    const statement = this.#statement;
    const { verdict, figures: entries } = this.#ruling;
    const unsupported = this.#supportFigures();
    const citedLines = findLines(this.#evidence, [...(this.#ruling.at ?? []), ...entries.flatMap(({ at }) => at)]);
    const absent = statement.phrases.filter(
      (phrase) => !phrase.match && !this.#isRelativeDate(phrase, citedLines) && !this.#exempt(phrase),
    );
    const findings = [
      ...unsupported.map((figure) => this.#reportFigure(figure)),
      ...absent.map((phrase) => reportAbsent(statement, phrase)),
    ];
    const result = { findings, exemptionRequests: this.#requests };
    if (findings.length > 0) {
      const mayBeSlip = unsupported.some(
        (figure) => this.#errors.has(figure) || (figure.matches.length > 0 && !this.#requests.length),
      );
      return { ...result, rejection: mayBeSlip ? findings.map(({ message }) => message).join(' ') : undefined };
    }
    const exemptions = this.#exemptions;
    const isEstimate = verdict === 'estimate' || exemptions.some(({ reason }) => reason === 'estimate');
    const claim = buildClaim(statement, this.#supports, this.#listOtherCitations(citedLines), isEstimate);
    if (verdict === 'not_a_claim') return { ...result, exemptions };
    if (isEstimate || claim.evidence.length > 0) return { ...result, exemptions, claim };
    if (exemptions.length > 0) return { ...result, exemptions };
    const message = 'The lines that the judge cited for this are in no source.';
    return {
      ...result,
      findings: [{ where: statement.where, claim: statement.text, message, fix: 'Say only what a source says.' }],
      rejection: 'It cites no line of evidence.',
    };
  }

  /** Returns the figures that are left with neither support nor an exemption. */
  #supportFigures(): TracedFigure[] {
    const statement = this.#statement;
    const supports = this.#supports;
    const listOpen = (): TracedFigure[] => statement.figures.filter((figure) => !supports.has(figure));
    const isOmitted = (figure: TracedFigure): boolean =>
      findEntries(this.#ruling, figure).every(
        ({ at, arithmetic, exemption }) => at.length === 0 && !arithmetic && !exemption,
      );
    for (const figure of statement.figures) {
      const [tied] = figure.isTied && isOmitted(figure) ? figure.matches : [];
      const support = tied ? createSupport(tied, figure.text) : this.#locateFigure(figure);
      if (support) supports.set(figure, support);
    }
    const isOwnEstimate = (figure: TracedFigure): boolean =>
      findEntries(this.#ruling, figure).some(({ exemption }) => exemption === 'estimate');
    for (const figure of listOpen().filter(isOwnEstimate))
      if (this.#exempt(figure)) supports.set(figure, { citations: [], lines: [], sums: [], isEstimate: true });
    for (let openCount = -1; openCount !== listOpen().length;) {
      openCount = listOpen().length;
      for (const figure of listOpen()) this.#deriveFigure(figure);
      // Where the judge agrees with the statement and says nothing of a figure, what code can prove stands in.
      const proven = new Map(supports);
      addDerivations(statement, listOpen().filter(isOmitted), proven, this.#earlier);
      for (const [figure, support] of proven)
        if (!support.doubt && this.#acceptConstants(support)) supports.set(figure, support);
    }
    return listOpen().filter(
      (figure) => !isUsedAsConstant(figure, supports) && (isOwnEstimate(figure) || !this.#exempt(figure)),
    );
  }

  #findEntryLines({ at }: FigureEntry): Line[] {
    return findLines(this.#evidence, [...at, ...(this.#ruling.at ?? []).filter((reference) => !isLineId(reference))]);
  }

  #locateFigure(figure: TracedFigure): Support | undefined {
    const entries = findEntries(this.#ruling, figure).filter(({ arithmetic, exemption }) => !arithmetic && !exemption);
    const lines = entries.flatMap((entry) => this.#findEntryLines(entry));
    if (lines.length === 0 && entries.every(({ at }) => at.length === 0)) return undefined;
    const [match] = sortMatches(
      figure.subject,
      lines.flatMap((line) => listMatches(applyBound(figure, this.#ruling), line)),
    );
    if (!match)
      this.#errors.set(figure, `The line cited for ${figure.text} does not hold it at that precision, unit and scale.`);
    return match && createSupport(match, figure.text);
  }

  #deriveFigure(figure: TracedFigure): void {
    for (const entry of findEntries(this.#ruling, figure)) {
      const { arithmetic } = entry;
      if (!arithmetic) continue;
      const lines = this.#findEntryLines(entry);
      const sources = sortMatches(
        figure.subject,
        lines.flatMap(listSourceFigures).map((source) => ({ ...source, level: 'exact' })),
      );
      const operands = [...listOperands(this.#supports), ...sources.map(toOperand), ...this.#earlier];
      const calculation = verifyArithmetic(arithmetic, applyBound(figure, this.#ruling), operands);
      const fail = (reason: string): void => {
        this.#errors.set(
          figure,
          `The arithmetic for ${figure.text}, ${clip(arithmetic, 200)}, does not hold: ${reason}.`,
        );
      };
      if (typeof calculation === 'string') {
        fail(calculation);
        continue;
      }
      const support = supportByCalculation(arithmetic, calculation);
      const counted = calculation.countedItems.map((items) => locateItems(items, lines));
      const missingItem = counted.find((result) => typeof result === 'string');
      if (missingItem !== undefined) fail(`"${clip(missingItem, 80)}" is not at any location cited for it`);
      else if (!this.#acceptConstants(support))
        fail(`${calculation.unusualConstants.join(' or ')} is in no source, and is no constant of that formula`);
      else {
        this.#supports.set(figure, {
          ...support,
          citations: [...support.citations, ...(counted.flat() as Citation[])],
        });
        return;
      }
    }
  }

  #acceptConstants({ derivation }: Support): boolean {
    return (derivation?.unusualConstants ?? []).every((constant) =>
      this.#request({ figure: String(constant), arithmetic: derivation?.expression }, 'constant'),
    );
  }

  #exempt(entity: TracedFigure | TracedPhrase): boolean {
    const byVerdict: Partial<Record<Ruling['verdict'], ExemptionReason>> = {
      estimate: 'estimate',
      not_a_claim: entity.wording?.reason ?? 'example',
    };
    const reason =
      findEntries(this.#ruling, entity).find(({ exemption }) => exemption)?.exemption ??
      byVerdict[this.#ruling.verdict];
    return reason !== undefined && this.#request({ figure: entity.text, wording: entity.wording }, reason);
  }

  #request(item: Omit<ExemptionRequest, 'statement'>, reason: ExemptionReason): boolean {
    const request = { statement: this.#statement, ...item };
    const isNew = !this.#requests.some(
      ({ figure, arithmetic }) => figure === item.figure && arithmetic === item.arithmetic,
    );
    const isAgreed = this.#isAgreed(request);
    if (isNew) this.#requests.push(request);
    if (isNew && isAgreed)
      this.#exemptions.push({ where: this.#statement.where, claim: this.#statement.text, figure: item.figure, reason });
    return isAgreed;
  }

  /** A date such as `a year ago` must be within a year of one in a cited line. */
  #isRelativeDate(phrase: TracedPhrase, citedLines: Line[]): boolean {
    if (phrase.kind !== 'date') return false;
    if (citedLines.some((line) => findDateInLine(phrase.date, line))) return true;
    if (!findEntries(this.#ruling, phrase).some(({ arithmetic }) => arithmetic === 'date')) return false;
    const periods = citedLines.flatMap(({ segment }) =>
      readDates(`${segment.span.text}\n${segment.caption}\n${segment.fields.map(({ label }) => label).join('\n')}`),
    );
    const claimedYear = phrase.date.readings[0]?.year;
    return periods.some(({ readings }) =>
      readings.some(({ year }) => !claimedYear || (year && Math.abs(year - claimedYear) <= 1)),
    );
  }

  /** Quotations, addresses and full dates at their ranges, and the lines that the judge cited for the rest of the statement. */
  #listOtherCitations(citedLines: Line[]): Citation[] {
    const ranges = this.#statement.phrases.flatMap((phrase) => {
      const isShown = phrase.kind !== 'date' || this.#supports.size === 0 || phrase.date.readings[0]?.day;
      const match =
        phrase.kind === 'date'
          ? [...citedLines, ...(phrase.isTied && phrase.match && phrase.date.readings[0]?.day ? [phrase.match] : [])]
              .map((line) => findDateInLine(phrase.date, line))
              .find((one) => one?.range)
          : phrase.match;
      return isShown && match ? createCitation(match, match.range, phrase.text) : [];
    });
    const hasFigures = this.#supports.size > 0;
    const lines = hasFigures ? findLines(this.#evidence, this.#ruling.at) : citedLines;
    return [
      ...ranges,
      ...lines
        .filter(({ passage, segment }) => !isPhraseTainted(passage.source, segment.span.text))
        .map((line) => createCitation(line)),
    ];
  }

  #reportFigure(figure: TracedFigure): Finding {
    const finding = reportAbsent(this.#statement, figure);
    const error = this.#errors.get(figure);
    if (error?.startsWith('The arithmetic')) return { ...finding, message: error };
    const isElsewhere = figure.matches.some(({ level, passage }) => level === 'exact' && !passage.source.isInstruction);
    return isElsewhere
      ? {
          ...finding,
          message: error ?? `${figure.text} is in the evidence, but no line was found that gives it for this.`,
        }
      : finding;
  }
}

export function verifyRuling(
  evidence: EvidenceSet,
  statement: TracedStatement,
  ruling: Ruling,
  earlier: EarlierFigure[],
  isAgreed: IsAgreed,
): JudgedAssessment {
  const { verdict, reason = '' } = ruling;
  if (verdict !== 'contradicted' && verdict !== 'unsupported')
    return new RulingVerifier(evidence, statement, ruling, earlier, isAgreed).verify();
  const [line] = findLines(evidence, [...(ruling.at ?? []), ...ruling.figures.flatMap(({ at }) => at)]);
  const nearest = line ?? statement.figures.find(({ isTied }) => !isTied)?.nearest[0];
  const message =
    `${verdict === 'contradicted' ? 'The evidence says otherwise.' : 'The evidence does not bear this out.'} ${reason}`.trim();
  const finding = {
    where: statement.where,
    claim: statement.text,
    message,
    nearest: nearest && describeLine(nearest),
    fix: 'Say what a source says, or remove it.',
  };
  return { findings: [finding], exemptionRequests: [] };
}
