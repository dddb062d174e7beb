import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { type Closable, CloseButton } from './dialog.tsx';

interface Props extends Closable {
  label: string;
  title: ReactNode;
  children: ReactNode;
}

/** Beside the page, or over it on a narrow one. It takes the focus, and gives it back when Escape closes it. */
export function SidePanel({ label, title, onClose, children }: Props): ReactNode {
  const panel = useRef<HTMLElement>(null);
  const closeOnEscape = useEffectEvent(({ key, target }: KeyboardEvent) => {
    if (key === 'Escape' && !(target as Element).closest('dialog, textarea')) onClose();
  });
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.focus({ preventScroll: true });
    addEventListener('keydown', closeOnEscape);
    return () => {
      removeEventListener('keydown', closeOnEscape);
      if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <section ref={panel} className="side-panel pane" aria-label={label} tabIndex={-1}>
      <header className="row">
        <div className="row grow">{title}</div>
        <CloseButton onClose={onClose} />
      </header>
      {children}
    </section>
  );
}
