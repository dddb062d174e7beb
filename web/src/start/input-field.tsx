import type { ReactNode } from 'react';
import type { JsonObject } from '../../../src/core/json.ts';
import type { WorkflowView } from '../api/types.ts';
import { Field } from '../ui/form.tsx';
import { formatValue } from '../ui/format.ts';

type Input = WorkflowView['inputs'][number];

const EXAMPLES: Partial<Record<Input['type'], string>> = { list: '["a", "b"]', object: '{"key": "value"}' };

const nameOf = (input: Input): string => `input.${input.name}`;
const showDefault = (input: Input): string => formatValue(input.default ?? '');
/** One that has no default must be able to say neither yes nor no. */
const isSwitch = (input: Input): boolean => input.type === 'boolean' && typeof input.default === 'boolean';

/** Each as text, which the server reads as it does the command line's. What was left alone is left out. */
export function readInputs({ inputs }: WorkflowView, read: (name: string) => string | undefined): JsonObject {
  const entries = inputs.flatMap((input) => {
    const text = read(nameOf(input))?.replaceAll('\r\n', '\n');
    if (isSwitch(input)) return [[input.name, text !== undefined]];
    const given = input.type === 'string' && !input.enum ? (text ?? '') : text;
    return given === undefined || given === showDefault(input) ? [] : [[input.name, given]];
  });
  return Object.fromEntries(entries);
}

export function InputField({ input, paths }: { input: Input; paths: string[] }): ReactNode {
  const { name, type, description, required, enum: choices } = input;
  const control = { name: nameOf(input), required, defaultValue: showDefault(input) };
  if (isSwitch(input))
    return (
      <Field label={name} hint={description}>
        <input type="checkbox" className="switch" name={control.name} defaultChecked={input.default === true} />
      </Field>
    );
  const limit = paths.length > 0 ? `It must lead into ${paths.join(' or ')}.` : 'The operator allows no other path.';
  const kind = choices ? 'choice' : type;
  const hasOwnPath = !required && input.default === undefined;
  const hint = [description, type === 'path' && limit, EXAMPLES[type] && 'As JSON.'].filter(Boolean).join(' ');
  return (
    <Field label={name} note={required ? `${kind}, required` : kind} hint={hint}>
      {choices ? (
        <select {...control}>
          {control.defaultValue === '' && <option value="">Not chosen</option>}
          {choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ) : type === 'boolean' ? (
        <select {...control}>
          <option value="">Not chosen</option>
          <option value="true">Yes</option>
          <option value="false">No</option>
        </select>
      ) : type === 'number' ? (
        <input {...control} inputMode="decimal" />
      ) : type === 'path' ? (
        <input
          {...control}
          className="mono"
          readOnly={paths.length === 0}
          placeholder={hasOwnPath ? "The workflow's own" : undefined}
        />
      ) : (
        <textarea {...control} rows={1} className={EXAMPLES[type] && 'mono'} placeholder={EXAMPLES[type]} />
      )}
    </Field>
  );
}
