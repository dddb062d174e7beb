import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';

/** How many rows before the end more are asked for. */
const LOOKAHEAD = 60;
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

interface Props<Item> {
  label: string;
  items: Item[];
  rowHeight: number;
  keyOf(item: Item): string | number;
  children(item: Item): ReactNode;
  /** Stays above the rows, and is exactly as wide. */
  header?: ReactNode;
  onNearEnd?: (() => void) | undefined;
  /** Keeps the last row in view. */
  isFollowing?: boolean;
}

/** Draws only the rows in view. The arrow keys, or j and k, move from one row's link to the next. */
export function VirtualList<Item>(props: Props<Item>): ReactNode {
  const { label, items, rowHeight, keyOf, children, header, onNearEnd, isFollowing } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 6,
    useFlushSync: false,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the virtualizer keeps its sizes until it is told.
  useEffect(() => virtualizer.measure(), [rowHeight]);
  const rows = virtualizer.getVirtualItems();
  const isNearEnd = (rows.at(-1)?.index ?? 0) >= items.length - LOOKAHEAD;
  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, onNearEnd]);
  useEffect(() => {
    if (isFollowing) scroller.current?.scrollTo({ top: items.length * rowHeight });
  }, [isFollowing, items.length, rowHeight]);

  function moveFocus(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    const row = (event.target as Element).closest('li');
    if (!move || !row) return;
    event.preventDefault();
    const next = move > 0 ? row.nextElementSibling : row.previousElementSibling;
    [...(next?.querySelectorAll<HTMLElement>('a, button') ?? [])].at(-1)?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: 'nearest' });
  }

  return (
    <div ref={scroller} className="virtual-list">
      {header}
      <ul aria-label={label} style={{ height: items.length * rowHeight }} onKeyDown={moveFocus}>
        {rows.map(({ index }) => (
          <li
            key={keyOf(items[index] as Item)}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ height: rowHeight, top: index * rowHeight }}
          >
            {children(items[index] as Item)}
          </li>
        ))}
      </ul>
    </div>
  );
}
