// Anthropic's client, with nothing stored.
import pMap from 'p-map';
import { callModel } from './call.mjs';
import { HANDBOOK } from './handbook.mjs';
import { AT_ONCE, ask, listTasks, printOutputs } from './work.mjs';

const PROMPTS = {
  'fan-out': (task) => ask(task),
  handbook: (task) => HANDBOOK + ask(task),
  'marked-handbook': (task) => [
    { type: 'text', text: HANDBOOK, cache_control: { type: 'ephemeral' } },
    { type: 'text', text: ask(task) },
  ],
};

const [kind, count] = process.argv.slice(2);
printOutputs(await pMap(listTasks(count), (task) => callModel(PROMPTS[kind](task)), { concurrency: AT_ONCE }));
