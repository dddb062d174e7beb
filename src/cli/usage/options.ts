import { InvalidArgumentError } from 'commander';
import { parseUsd } from '../../core/money.ts';

export const AS_HELP = 'act as this principal of gatework.yaml';
export const JSON_HELP = 'print JSON, and nothing else, on stdout';

export function parseBudget(text: string): number {
  const nanos = parseUsd(text);
  if (nanos === undefined) throw new InvalidArgumentError("Give dollars, such as 5 or '$0.50', with no commas.");
  return nanos;
}

export function parseInput(pair: string, inputs: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Write it as name=value.');
  if (Object.hasOwn(inputs, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...inputs, [name]: value };
}

export function collect(value: string, values: string[] = []): string[] {
  return [...values, value];
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

export function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}
