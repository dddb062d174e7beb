import type { Citation, Claim } from '../../core/run.ts';
import { readFigures } from '../../language/figures.ts';
import { listTerms } from '../../language/terms.ts';
import type { Calculation, Operand } from './arithmetic.ts';
import type { SourceFigure } from './attribution.ts';
import { createCitation, type Line } from './evidence/evidence-set.ts';

/** What one figure rests on. */
export interface Support {
  citations: Citation[];
  /** The lines that it rests on directly, for a judge to see. */
  lines: Line[];
  /** Its own arithmetic with units, and then that of the figures that it uses. */
  sums: string[];
  /** Set if it is derived. `expression` is its arithmetic on bare numbers. */
  derivation?:
    | (Pick<Calculation<unknown>, 'value' | 'reading' | 'constants' | 'unusualConstants'> & { expression: string })
    | undefined;
  /** Why code alone cannot tie it to its subject. */
  doubt?: string | undefined;
  /** It is derived from operands that the statement does not name. */
  isGuess?: boolean | undefined;
  /** It only repeats a figure, so all of `sums` are another's. */
  isRepeat?: boolean;
  isEstimate?: boolean | undefined;
}

/** A figure that arithmetic can use, with what it rests on. */
export interface SupportedOperand extends Operand {
  support: Support;
}

/** A figure that a statement which passed has derived. */
export interface EarlierFigure extends SupportedOperand {
  claim: Claim;
  terms: Set<string>;
}

/** `figure` is the text of the claim's figure that the location holds. An operand has none. */
export function createSupport(source: SourceFigure, figure?: string): Support {
  return { citations: [createCitation(source, source.mention.figure, figure)], lines: [source], sums: [] };
}

export function toOperand(source: SourceFigure): SupportedOperand {
  const { figure, notedScales, notedUnit, notedCurrency, isCell, isPerShare } = source.mention;
  const {
    source: { indexed },
    index,
  } = source.passage;
  return {
    figure,
    notedUnit,
    notedCurrency,
    notedScales: notedScales.length === 0 && isCell && !isPerShare ? indexed.findScaleNote(index) : notedScales,
    get support() {
      return createSupport(source);
    },
  };
}

export function combineSupports(supports: Support[]): Support {
  return {
    citations: supports.flatMap(({ citations }) => citations),
    lines: supports.flatMap(({ lines }) => lines),
    sums: supports.flatMap(({ sums }) => sums),
    doubt: supports.find(({ doubt }) => doubt)?.doubt,
    isGuess: supports.some(({ isGuess }) => isGuess),
    isEstimate: supports.some(({ isEstimate }) => isEstimate),
  };
}

export function supportByCalculation(
  expression: string,
  { operands, text, ...derivation }: Calculation<SupportedOperand>,
): Support {
  const combined = combineSupports(operands.map(({ support }) => support));
  const isRepeat = /^[\s\d.,]+$/.test(expression);
  return {
    ...combined,
    isRepeat,
    sums: isRepeat ? combined.sums : [text, ...combined.sums],
    derivation: { ...derivation, expression },
  };
}

export function listEarlierFigures(claim: Claim): EarlierFigure[] {
  return (claim.derived ?? []).flatMap(
    ({ figure: text, value, scales = [], sums = claim.arithmetic ?? [], citationIndexes }) => {
      const [written] = readFigures(text, undefined);
      const reading = written?.readings.toSorted((a, b) => Math.abs(a.value - value) - Math.abs(b.value - value))[0];
      if (!written || !reading) return [];
      const citations = claim.evidence
        .filter((_, index) => citationIndexes?.includes(index) ?? true)
        .map((citation) => ({ ...citation, figure: undefined }));
      const doubt = claim.status === 'unconfirmed' ? 'It rests on a figure that is unconfirmed.' : undefined;
      return {
        figure: { ...written, readings: [reading], bound: undefined },
        notedScales: scales,
        correction: reading.value > 0 ? value / reading.value : 1,
        support: { citations, lines: [], sums, doubt, isEstimate: claim.status === 'estimate' },
        claim,
        terms: new Set(listTerms(claim.text)),
      };
    },
  );
}
