import { expect, test } from 'vitest';
import { END_MARK } from './conventions.ts';
import { History } from './history.ts';
import { decideMove } from './moves.ts';

// Sequences that the client's types and the service's docs allow, and that the stand-in does not produce.

const asked = { type: 'user.message' };
const working = { type: 'span.model_request_start' };
const said = (text) => ({ type: 'agent.message', content: [{ type: 'text', text }] });
const idle = (type) => ({ type: 'session.status_idle', stop_reason: { type, event_ids: [] } });
const threadIdle = (id) => ({
  type: 'session.thread_status_idle',
  session_thread_id: id,
  stop_reason: { type: 'end_turn' },
});
const failed = (type) => ({ type: 'session.error', error: { type, message: 'No.' } });
const reply = (text, ending = 'complete') => ({ kind: 'reply', reply: { text, ending } });
const delegated = [
  { type: 'session.thread_created', session_thread_id: 't', agent_name: 'a' },
  { type: 'agent.thread_message_sent', to_session_thread_id: 't' },
];

test.each([
  ['an idle from before the message is no answer', [asked, idle('end_turn')], { kind: 'serve' }],
  [
    'an answer in pieces is joined',
    [asked, said('One, '), said(`two.${END_MARK}`), idle('end_turn')],
    reply('One, two.'),
  ],
  [
    'a later answer replaces one',
    [asked, said(`A${END_MARK}`), said(`B\n${END_MARK}\n`), idle('end_turn')],
    reply('B'),
  ],
  [
    'a mark inside an answer does not end it',
    [asked, said(`A${END_MARK} B`), idle('end_turn')],
    reply(`A${END_MARK} B`, 'cut_off'),
  ],
  [
    'withheld text is a refusal',
    [asked, { type: 'agent.message', content: [{ type: 'redacted' }] }, idle('end_turn')],
    reply('', 'refused'),
  ],
  [
    'an interrupt after the end changes nothing',
    [asked, said(`A${END_MARK}`), idle('end_turn'), { type: 'user.interrupt', id: '' }],
    reply('A'),
  ],
  [
    'an interrupt at the cap is carried on from',
    [asked, working, { type: 'user.interrupt' }, idle('budget_reached')],
    { kind: 'nudge' },
  ],
  [
    'a turn that ends at the cap is over',
    [asked, said(`A${END_MARK}`), threadIdle('own'), idle('budget_reached')],
    reply('A'),
  ],
  [
    'but not while a delegate is at work',
    [asked, ...delegated, said(`A${END_MARK}`), threadIdle('own'), idle('budget_reached')],
    { kind: 'raise' },
  ],
  [
    "the service's own limit on turns is not retried",
    [asked, working, failed('tool_use_limit_reached_error'), idle('retries_exhausted')],
    reply('', 'out_of_turns'),
  ],
])('%s', (_, events, move) => {
  expect(decideMove(toHistory(events), { answered: 0, posted: 0 })).toEqual(move);
});

test('a lack of credit is not worth another attempt', () => {
  const history = toHistory([asked, working, failed('billing_error'), idle('retries_exhausted')]);
  expect(decideMove(history, { answered: 0, posted: 1 })).toMatchObject({ kind: 'fail', failure: 'permanent' });
});

test.each([threadIdle('t'), { type: 'session.thread_status_terminated', session_thread_id: 't' }])(
  "a thread's open call gets no answer after $type",
  (end) => {
    const use = { type: 'agent.tool_use', evaluated_permission: 'ask' };
    const uses = [
      { ...use, id: 'its', session_thread_id: 't' },
      { ...use, id: 'own' },
    ];
    expect([...toHistory([asked, ...delegated, ...uses, end]).waiting]).toEqual(['own']);
  },
);

function toHistory(events) {
  const history = new History();
  for (const [at, event] of events.entries()) history.add({ id: `e${at}`, ...event });
  return history;
}
