import type { Citation, Location } from './run.ts';
import type { TextRange } from './text-range.ts';

/** What one citation points at. At least one of the two is not empty. */
export interface CitationReference {
  figure: string;
  address: string;
}

/** The citations of one sentence, row or record, which are displayed as a single quote. */
export interface CitationGroup extends Pick<Citation, 'origin' | 'tier' | 'hash' | 'quote'> {
  /** Ranges of `quote`. Empty if the whole quote is cited. */
  highlights: TextRange[];
  /** Ranges of the stored text. Empty for citations that were stored without a location. */
  locations: Location[];
  references: CitationReference[];
}

/** Returns, for example, `page 12, row "Net debt", column "2026"`. Empty if `location` is only a character range. */
export function formatAddress({ page, cell, path }: Partial<Location> = {}): string {
  return [
    page && `page ${page}`,
    cell?.row && `row "${cell.row}"`,
    cell?.column && `column "${cell.column}"`,
    path && `key ${path}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** Groups the citations that have the same hash, page and quote, in order of first occurrence. */
export function groupCitations(citations: Citation[]): CitationGroup[] {
  const groups = Map.groupBy(citations, ({ hash, location, quote }) => `${hash} ${location?.page} ${quote}`);
  return [...groups.values()].map((members) => {
    const { origin, tier, hash, quote } = members[0] as Citation;
    // The range of a whole sentence would cover the ranges of the figures in it.
    const highlighted = members.filter(({ highlight }) => highlight);
    const references = members.map(getReference).filter(({ figure, address }) => figure || address);
    return {
      origin,
      tier,
      hash,
      quote,
      highlights: members.flatMap(({ highlight }) => highlight ?? []),
      locations: (highlighted.length > 0 ? highlighted : members).flatMap(({ location }) => location ?? []),
      references: [...new Map(references.map((reference) => [formatReference(reference), reference])).values()],
    };
  });
}

export function formatReference({ figure, address }: CitationReference): string {
  return figure && address ? `${figure} at ${address}` : figure || address;
}

/** An operand has no `figure`, so a cited cell or record value is identified by its text in the source. */
function getReference({ figure, location, quote, highlight }: Citation): CitationReference {
  const sourceValue = highlight && (location?.cell || location?.path) && quote.slice(highlight.start, highlight.end);
  return { figure: figure ?? (sourceValue || ''), address: formatAddress(location) };
}
