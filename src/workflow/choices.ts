import type { Json } from '../core/json.ts';
import type { Choice } from '../core/workflow.ts';
import { findLikeliest, listNames } from './suggest.ts';

const plainly = (choice: Json): Json => (typeof choice === 'string' ? choice.normalize().trim().toLowerCase() : choice);

/** The choice as the workflow spells it. Case and the spaces around it count only where they tell two choices apart. */
export function findChoice(value: Json, choices: Choice[]): Choice | undefined {
  const alike = choices.filter((choice) => plainly(choice) === plainly(value));
  return alike.length === 1 ? alike[0] : alike.find((choice) => choice === value);
}

export function describeChoices(choices: Choice[]): string {
  return `one of ${listNames(choices.map((choice) => JSON.stringify(choice)))}`;
}

/** One digit from a number is no slip of spelling, so only text has a nearest choice. */
export function findNearestChoice(value: Json, choices: Choice[]): string | undefined {
  const texts = choices.filter((choice) => typeof choice === 'string');
  return typeof value === 'string' ? findLikeliest(value, texts) : undefined;
}
