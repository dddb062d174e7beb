/**
 * Where some text in a command's run came from:
 * - `outside`: it may rest on something that no model wrote.
 * - `written`: it is a model's own words, which are known again if they come back.
 * - `worked`: it was computed from a model's words alone, so it could be anything.
 */
export type Flow = 'outside' | 'written' | 'worked';

/** What a pipe, a variable or a file holds. */
export interface Content {
  flow: Flow;
  /** Known only when it is `written`. It may go on to be run as a program. */
  text?: string | undefined;
}

/** A few lines of `a=$a$a` would fill the memory. */
const LONGEST_TEXT = 2 ** 24;

export const OUTSIDE: Content = { flow: 'outside' };
export const NOTHING: Content = { flow: 'written', text: '' };

/** The result of computing on these. */
export function compute(inputs: Content[]): Content {
  return inputs.some(({ flow }) => flow === 'outside') ? OUTSIDE : { flow: 'worked' };
}

/** These one after another. Nothing tells which part of an output is whose, so one worked part spoils it all. */
export function join(parts: Content[], between = '\n'): Content {
  if (parts.some(({ flow }) => flow === 'worked')) return { flow: 'worked' };
  if (parts.some(({ flow }) => flow === 'outside')) return OUTSIDE;
  if (parts.reduce((sum, { text = '' }) => sum + text.length, 0) > LONGEST_TEXT) return { flow: 'worked' };
  return { flow: 'written', text: parts.map(({ text }) => text).join(between) };
}
