import { type ReactNode, useId } from 'react';

interface Props<Value extends string> {
  label: string;
  /** The text of each, by its value. */
  options: [Value, ReactNode][];
  value: Value;
  onChange(value: Value): void;
  look?: 'segments' | 'tabs';
}

/** One of a few. They are radio buttons, so the arrow keys move among them. */
export function Choice<Value extends string>({
  label,
  options,
  value,
  onChange,
  look = 'segments',
}: Props<Value>): ReactNode {
  const name = useId();
  return (
    <div className={look} role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}
