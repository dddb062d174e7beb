// What every side is asked to do.
export const MODEL = 'claude-sonnet-5-6';
export const MAX_TOKENS = 1024;
export const SYSTEM = 'You do one task, and answer in a line.';
export const AT_ONCE = 20;
export const STORE = 'peer.db';

export const listTasks = (count) => Array.from({ length: Number(count) }, (_, at) => `t${at}`);
export const ask = (task, ...earlier) => [`Do task ${task}.`, ...earlier].join(' ');

export const LANES = [0, 1, 2, 3].map((lane) => [0, 1, 2, 3].map((place) => `l${lane}s${place}`));
export const JOIN = 'join';
export const isSlow = (task) => LANES.some((lane, at) => lane[at] === task);

export function listNeeds(task) {
  if (task === JOIN) return LANES.map((lane) => lane.at(-1));
  return LANES.flatMap((lane) => lane[lane.indexOf(task) - 1] ?? []);
}

/** The scripted model picks a reply, and so its delay, by this header. */
export const nameStep = (task) => ({ 'x-gatework-step': task });

export const printOutputs = (outputs) => console.log(JSON.stringify(outputs));
