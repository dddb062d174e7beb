import { cloneElement, type ReactElement, type ReactNode, useId } from 'react';
import { Refusal } from './states.tsx';

interface FieldProps {
  label: string;
  /** Stands beside the label. */
  note?: string | undefined;
  hint?: ReactNode;
  children: ReactElement<{ id?: string; 'aria-describedby'?: string }>;
}

export function Field({ label, note, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <div className="row">
        <label htmlFor={id}>{label}</label>
        {note && <span className="faint small">{note}</span>}
      </div>
      {cloneElement(children, { id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

interface FormProps {
  /** What the button says. */
  verb: string;
  action: { isPending: boolean; error: Error | null };
  isDestructive?: boolean;
  isDisabled?: boolean;
  /** `read` gives a control's text by its name, or nothing if it is empty. */
  onSubmit(read: (name: string) => string | undefined): void;
  children?: ReactNode;
}

export function Form({ verb, action, isDestructive, isDisabled, onSubmit, children }: FormProps): ReactNode {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const values = new FormData(event.currentTarget);
        onSubmit((name) => String(values.get(name) ?? '') || undefined);
      }}
    >
      {children}
      <Refusal error={action.error} />
      <div className="row end">
        <button
          type="submit"
          className={isDestructive ? 'button danger' : 'button primary'}
          disabled={action.isPending || isDisabled}
        >
          {verb}
        </button>
      </div>
    </form>
  );
}
