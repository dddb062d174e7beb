import './claims.css';
import { FileText, MessageSquareText } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useEffect, useMemo, useRef } from 'react';
import type { MarkedDocument } from '../api/types.ts';
import { FewAtATime } from '../ui/blocks.tsx';
import { count } from '../ui/format.ts';
import { StatusIcon } from '../ui/status.tsx';

interface Selection {
  /** The number of a claim. */
  selected?: number | undefined;
  onSelect(claim: number): void;
}

export function Documents({ documents, ...selection }: Selection & { documents: MarkedDocument[] }): ReactNode {
  const holder = documents.findIndex(({ claims }) => claims.some(({ number }) => number === selection.selected));
  return (
    <FewAtATime items={documents} atLeast={holder + 1} atOnce={10}>
      {(document) => <Document key={document.name} document={document} {...selection} />}
    </FewAtATime>
  );
}

function Document({
  document: { name, html, clipped, claims },
  selected,
  onSelect,
}: Selection & { document: MarkedDocument }): ReactNode {
  const body = useRef<HTMLDivElement>(null);
  // React sets the HTML again for each new object, which would drop the focus.
  const content = useMemo(() => ({ __html: html }), [html]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: new HTML has new marks.
  useEffect(() => {
    const seen = new Set<number>();
    for (const mark of body.current?.querySelectorAll<HTMLElement>('mark[data-claim]') ?? []) {
      const number = Number(mark.dataset.claim);
      const { status, repaired } = mark.dataset;
      // A claim that crosses markup has several marks, and the keyboard stops only at the first.
      Object.assign(mark, {
        role: 'button',
        tabIndex: seen.has(number) ? -1 : 0,
        ariaPressed: String(number === selected),
        title: `Claim ${number}: ${status}${repaired === undefined ? '' : ', after a repair'}`,
      });
      if (number === selected && !seen.has(number)) mark.scrollIntoView({ block: 'nearest' });
      seen.add(number);
    }
  }, [html, selected]);

  function selectMark(event: SyntheticEvent): void {
    const mark = (event.target as Element).closest<HTMLElement>('mark[data-claim]');
    if (!mark) return;
    event.preventDefault();
    onSelect(Number(mark.dataset.claim));
  }
  const unmarked = claims.filter(({ marked }) => !marked);
  return (
    <article className="document" aria-label={name}>
      <header className="row muted">
        {name === 'output' ? <MessageSquareText /> : <FileText />}
        <strong className="clipped grow">{name === 'output' ? 'Output' : name}</strong>
        {claims.length > 0 && <span className="small">{count(claims.length, 'claim')}</span>}
      </header>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only passes on the events of the marks. */}
      <div
        ref={body}
        className="prose"
        onClick={selectMark}
        onKeyDown={(event) => ['Enter', ' '].includes(event.key) && selectMark(event)}
        // biome-ignore lint/security/noDangerouslySetInnerHtml: the server escapes all of the text, and the content policy runs nothing inline.
        dangerouslySetInnerHTML={content}
      />
      {clipped && <footer className="muted">This is only its start. Download the file for the rest.</footer>}
      {unmarked.length > 0 && (
        <footer className="stack tight">
          <p className="muted small">These claims could not be marked in the text:</p>
          <FewAtATime items={unmarked}>
            {({ number, status, text }) => (
              <button
                key={number}
                type="button"
                className="row"
                aria-pressed={number === selected}
                onClick={() => onSelect(number)}
              >
                <StatusIcon status={status} />
                {text}
              </button>
            )}
          </FewAtATime>
        </footer>
      )}
    </article>
  );
}
