import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { createPortal } from 'react-dom';

export interface Closable {
  onClose(): void;
}

interface Props extends Closable {
  title: string;
  isWide?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside it. */
export function Dialog({ title, isWide, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input, textarea')?.focus();
    return () => opener?.focus();
  }, []);
  return createPortal(
    <dialog ref={dialog} className={isWide ? 'dialog wide' : 'dialog'} aria-labelledby={titleId} onClose={onClose}>
      <header className="row">
        <h2 id={titleId} className="grow clipped">
          {title}
        </h2>
        <CloseButton onClose={onClose} />
      </header>
      <div className="stack">{children}</div>
    </dialog>,
    document.body,
  );
}

export function CloseButton({ onClose }: Closable): ReactNode {
  return (
    <button type="button" className="button quiet square" aria-label="Close" onClick={onClose}>
      <X />
    </button>
  );
}
