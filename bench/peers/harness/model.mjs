import { fork } from 'node:child_process';
import { once } from 'node:events';
import { locate } from './processes.mjs';

/**
 * Lends `use` a model in a process of its own, for which no side is charged. It is given a `script`, or a number of
 * `events` to stream. Each of its calls is `{ prompt, usage, beganAt, endedAt }`.
 */
export async function withModel(settings, use) {
  const child = fork(locate('harness/model-process.mjs'));
  const exited = once(child, 'exit');
  const ask = async (message) => {
    child.send(message);
    const failure = exited.then(() => Promise.reject(new Error('The scripted model exited.')));
    return (await Promise.race([once(child, 'message'), failure]))[0];
  };
  try {
    return await use({ url: await ask(settings), listCalls: () => ask('calls') });
  } finally {
    child.kill();
    await exited;
  }
}
