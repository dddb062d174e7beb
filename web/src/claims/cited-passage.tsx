import { Fragment, type ReactNode, useEffect, useRef } from 'react';
import type { CitationGroup } from '../../../src/core/citations.ts';
import { splitAtRanges, type TextRange } from '../../../src/core/text-range.ts';
import { useApi } from '../api/queries.ts';
import type { Input, Passage } from '../api/types.ts';
import { Refusal } from '../ui/states.tsx';

/** The longest `quote` that `getPassage` accepts. */
const MAX_QUOTE_LENGTH = 2000;
/** If a group's locations span more characters than this, its quote is displayed instead of the stored text. */
const MAX_RANGE_LENGTH = 10_000;
const HTML_FILE_NAME = /\.x?html?$/i;
const CLOSING_TAG = /<\/[a-z][\w:-]*>/i;

/** Displays the group's locations in the stored text. For an HTML source, displays its markup-free quote. */
export function CitedPassage({ run, group }: { run: string; group: CitationGroup }): ReactNode {
  const { hash, quote, highlights, locations } = group;
  const query = buildPassageQuery(group);
  const { data, error } = useApi('getPassage', { run, hash, ...query }, { staleTime: 'static', enabled: !!query });
  // A fetched page or a command's output can be HTML without having a file name.
  const passage = data && !CLOSING_TAG.test(data.before + data.quote + data.after) ? data : undefined;
  const container = useRef<HTMLQuoteElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new passage has new marks.
  useEffect(() => {
    if (container.current) centerFirstMark(container.current);
  }, [passage]);

  const renderContent = (): ReactNode => {
    if (!passage)
      return (
        <Highlighted text={quote} ranges={highlights.length > 0 ? highlights : [{ start: 0, end: quote.length }]} />
      );
    if (passage.table) return <TableExcerpt table={passage.table} ranges={locations} />;
    return (
      <>
        {replaceFormFeeds(passage.before)}
        {query?.start === undefined ? (
          <mark>{passage.quote}</mark>
        ) : (
          <Highlighted text={passage.quote} ranges={locations} textOffset={query.start} />
        )}
        {replaceFormFeeds(passage.after)}
      </>
    );
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls. */}
      <blockquote ref={container} className="mono" tabIndex={0}>
        {renderContent()}
      </blockquote>
      <Refusal error={error} />
    </>
  );
}

/** Returns `undefined` if the stored text is not to be displayed. Only a group without locations searches by quote. */
function buildPassageQuery({
  origin,
  quote,
  locations,
}: CitationGroup): Omit<Input<'getPassage'>, 'run' | 'hash'> | undefined {
  if (HTML_FILE_NAME.test(origin.label) && !origin.url) return undefined;
  if (locations.length === 0) return { quote: quote.slice(0, MAX_QUOTE_LENGTH) };
  const start = Math.min(...locations.map((location) => location.start));
  const end = Math.max(...locations.map((location) => location.end));
  return end - start > MAX_RANGE_LENGTH ? undefined : { start, end, table: locations.some(({ cell }) => cell) };
}

function centerFirstMark(container: HTMLElement): void {
  const mark = container.querySelector('mark')?.getBoundingClientRect();
  if (!mark) return;
  const bounds = container.getBoundingClientRect();
  container.scrollBy({
    top: mark.top - bounds.top - Math.max(0, bounds.height - mark.height) / 2,
    left: mark.left - bounds.left - Math.max(0, bounds.width - mark.width) * 0.75,
  });
}

/** A form feed ends each page of a PDF, and browsers have no glyph for it. */
function replaceFormFeeds(text: string): string {
  return text.replaceAll('\f', '\n');
}

interface HighlightedProps {
  text: string;
  ranges: TextRange[];
  textOffset?: number;
}

function Highlighted({ text, ranges, textOffset }: HighlightedProps): ReactNode {
  return splitAtRanges(replaceFormFeeds(text), ranges, textOffset).map((segment, index) =>
    // biome-ignore lint/suspicious/noArrayIndexKey: segments have no identity and no state.
    segment.isHighlighted ? <mark key={index}>{segment.text}</mark> : segment.text,
  );
}

function TableExcerpt({ table, ranges }: { table: NonNullable<Passage['table']>; ranges: TextRange[] }): ReactNode {
  return (
    <>
      {table.caption && <p>{table.caption}</p>}
      <table>
        <tbody>
          {table.rows.map(({ cells, followsGap }) => (
            <Fragment key={cells[0]?.start}>
              {followsGap && (
                <tr>
                  <td colSpan={cells.length}>⋮</td>
                </tr>
              )}
              <tr>
                {cells.map(({ text, start }) => (
                  <td key={start}>
                    <Highlighted text={text} ranges={ranges} textOffset={start} />
                  </td>
                ))}
              </tr>
            </Fragment>
          ))}
        </tbody>
      </table>
    </>
  );
}
