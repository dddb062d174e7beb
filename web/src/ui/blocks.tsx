import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatValue } from './format.ts';

const SHOWN_CHARACTERS = 4000;

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="stack tight">
      <header className="row">
        <h3 className="grow">{title}</h3>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Rows without a value are left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(rows).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Any value, always as text. Of a long one the start is shown first. */
export function TextBlock({
  value,
  isCode = typeof value !== 'string',
}: {
  value: unknown;
  isCode?: boolean;
}): ReactNode {
  const [isWhole, setIsWhole] = useState(false);
  const text = formatValue(value);
  const isCut = !isWhole && text.length > SHOWN_CHARACTERS;
  return (
    <div className={isCode ? 'text-block mono' : 'text-block'}>
      {isCut ? `${text.slice(0, SHOWN_CHARACTERS)}…\n` : text}
      {isCut && (
        <button type="button" className="link" onClick={() => setIsWhole(true)}>
          Show all {text.length.toLocaleString('en-US')} characters
        </button>
      )}
    </div>
  );
}

interface DisclosureProps {
  summary: ReactNode;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its content is neither drawn nor fetched until it is opened. */
export function Disclosure({ summary, startsOpen = false, children }: DisclosureProps): ReactNode {
  const [isOpen, setIsOpen] = useState(startsOpen);
  return (
    <details className="disclosure" open={isOpen} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight className="chevron" />
        {summary}
      </summary>
      {isOpen && <div className="stack tight">{children}</div>}
    </details>
  );
}

interface FewProps<Item> {
  items: Item[];
  atOnce?: number;
  atLeast?: number;
  children(item: Item, at: number): ReactNode;
}

/** For rows of uneven height: some at first, and more on request. */
export function FewAtATime<Item>({ items, atOnce = 30, atLeast = 0, children }: FewProps<Item>): ReactNode {
  const [asked, setAsked] = useState(atOnce);
  const shown = Math.max(asked, atLeast);
  return (
    <>
      {items.slice(0, shown).map((item, at) => children(item, at))}
      {items.length > shown && (
        <button type="button" className="button quiet" onClick={() => setAsked(shown * 2)}>
          Show more ({(items.length - shown).toLocaleString('en-US')} left)
        </button>
      )}
    </>
  );
}
