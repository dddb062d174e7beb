import type { Citation, Claim, DerivedFigure, Exemption, Finding } from '../../core/run.ts';
import { clip } from '../../core/text.ts';
import { isNamed } from './attribution.ts';
import { createCitation, type Line } from './evidence/evidence-set.ts';
import { combineSupports, type EarlierFigure, listEarlierFigures, type Support } from './support.ts';
import type { TracedFigure, TracedPhrase, TracedStatement } from './trace.ts';
import { haveComparableUnits } from './values.ts';

/** The gate's result for one statement. With neither a claim nor findings, it states no fact. */
export interface Assessment {
  claim?: Claim;
  findings: Finding[];
  exemptions?: Exemption[];
  /** It failed, and has a figure that no source gives for its subject, which another statement may yet derive. */
  awaitsFigure?: boolean;
}

/** How many derived figures one statement can draw on. */
const MAX_EARLIER_FIGURES = 2000;

export function describeLine(line: Line): string {
  const { origin, quote, location } = createCitation(line);
  return `${origin.label}${location?.page ? `, page ${location.page}` : ''}: "${clip(quote, 300)}"`;
}

/** The finding for an entity that no evidence holds. */
export function reportAbsent({ where, text: claim }: TracedStatement, entity: TracedFigure | TracedPhrase): Finding {
  if (entity.kind === 'placeholder')
    return {
      where,
      claim,
      message: `${entity.text} is a leftover placeholder.`,
      fix: 'Fill it in from a source, or remove it.',
    };
  const name = entity.kind === 'quotation' ? `The quotation "${clip(entity.text, 200)}"` : entity.text;
  const nearest =
    entity.kind === 'figure'
      ? entity.nearest.find(
          (other) =>
            haveComparableUnits(entity.mention, other.mention) &&
            !other.mention.figure.isSpelled &&
            (!entity.subject.isChanceLikely || isNamed(entity.subject, other, 1)),
        )
      : undefined;
  return {
    where,
    claim,
    message: `${name} is not in the evidence.`,
    nearest: nearest && describeLine(nearest),
    fix:
      entity.kind === 'figure'
        ? 'Give the figure that a source gives, show the arithmetic that yields it, say that it is your own estimate, or remove it.'
        : 'Give it as a source does, or remove it.',
  };
}

function getCitationKey({ hash, quote, location }: Citation): string {
  return `${hash} ${location ? `${location.start} ${location.end}` : quote}`;
}

/** Lists the supports in the order of the statement's figures. `others` is what the statement rests on beside its figures. */
export function buildClaim(
  { where, text, figures }: TracedStatement,
  supportsByFigure: Map<TracedFigure, Support>,
  others: Citation[],
  isEstimate = false,
): Claim {
  const supports = new Map([...supportsByFigure].sort(([a], [b]) => figures.indexOf(a) - figures.indexOf(b)));
  const combined = combineSupports([...supports.values()]);
  const ranges = [...combined.citations, ...others.filter(({ highlight }) => highlight)];
  // A whole line adds nothing to a range within it.
  const wholeLines = others.filter(
    (line) => !ranges.some(({ hash, quote }) => hash === line.hash && quote === line.quote),
  );
  const byLocation = Map.groupBy([...ranges, ...wholeLines], getCitationKey);
  const evidence = [...byLocation.values()].map((same) => same.find(({ figure }) => figure) ?? (same[0] as Citation));
  const keys = [...byLocation.keys()];
  const derived = [...supports].flatMap(
    ([{ text: figure, mention }, { derivation, sums, citations }]): DerivedFigure[] => {
      if (!derivation) return [];
      const { value, reading } = derivation;
      const isScaleNoted = mention.figure.readings.every(({ scale }) => scale !== reading.scale);
      const isPercentNoted = reading.unit?.family === 'percent' && !mention.figure.readings[0]?.unit;
      const citationIndexes = [...new Set(citations.map((citation) => keys.indexOf(getCitationKey(citation))))];
      return [
        {
          figure: isPercentNoted ? `${figure}%` : figure,
          value,
          ...(isScaleNoted && { scales: [reading.scale] }),
          sums: [...new Set(sums)],
          citationIndexes,
        },
      ];
    },
  );
  const isSnippetOnly = (citations: Citation[]): boolean =>
    citations.length > 0 && citations.every(({ tier }) => tier === 'snippet');
  const isWeak = isSnippetOnly(evidence) || [...supports.values()].some(({ citations }) => isSnippetOnly(citations));
  const ownSums = [...supports.values()].flatMap(({ sums, isRepeat }) => (isRepeat ? [] : sums.slice(0, 1)));
  const arithmetic = [...new Set([...ownSums, ...combined.sums])];
  return {
    where,
    text,
    status: isEstimate || combined.isEstimate ? 'estimate' : isWeak ? 'weak' : 'verified',
    evidence,
    ...(arithmetic.length > 0 && { arithmetic }),
    ...(derived.length > 0 && { derived }),
  };
}

/**
 * Assesses statements until none gains from a figure that another has derived. Only a statement that has passed gives
 * figures to the rest, so no figure can rest on itself.
 */
export function assessInDependencyOrder<A extends Assessment>(
  statements: TracedStatement[],
  earlierClaims: Claim[],
  assess: (statement: TracedStatement, earlier: EarlierFigure[]) => A,
): Map<TracedStatement, A> {
  const assessments = new Map<TracedStatement, A>();
  const earlier = earlierClaims.flatMap(listEarlierFigures).slice(-MAX_EARLIER_FIGURES / 2);
  /** How many earlier figures each open statement has been tried with. */
  const triedCounts = new Map(statements.map((statement) => [statement, -1]));
  const givers = new Set<TracedStatement>();
  while (triedCounts.values().some((count) => count < earlier.length))
    for (const [statement, count] of triedCounts) {
      if (count === earlier.length) continue;
      const assessment = assess(statement, earlier);
      const { claim, findings } = assessment;
      assessments.set(statement, assessment);
      if (claim?.derived && !givers.has(statement) && earlier.length < MAX_EARLIER_FIGURES)
        earlier.push(...listEarlierFigures(claim));
      if (claim?.derived) givers.add(statement);
      const mayImprove =
        statement.figures.length > 0 && (findings.length > 0 || (claim?.status === 'unconfirmed' && !claim.derived));
      if (mayImprove) triedCounts.set(statement, earlier.length);
      else triedCounts.delete(statement);
    }
  return assessments;
}
