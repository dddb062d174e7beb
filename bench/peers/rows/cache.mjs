import { priceOf } from '../../../test/bill.mjs';
import { gatework, peer, runTrial } from '../harness/trial.mjs';
import { HANDBOOK } from '../sides/handbook.mjs';
import { pickUse, shapeFanOut } from './shapes.mjs';

const CALLS = 20;

const shape = { ...shapeFanOut(CALLS, HANDBOOK), replies: { '*': { latency: '500ms', delay: '500ms' } } };
const sides = {
  gatework: gatework(shape.workflow),
  'gatework-sdk': gatework({ ...shape.workflow, agent: { runtime: 'claude-code' } }),
  'bare-client': peer('bare-client', ['handbook', CALLS]),
  'bare-client-marked': peer('bare-client', ['marked-handbook', CALLS]),
};

const priceInput = ({ usage }) => priceOf({ ...usage, output_tokens: 0 });

export const cache = {
  title: `A fan-out of ${CALLS} whose prompts share their first 20,000 tokens`,
  sides: Object.keys(sides),
  setUp: () => async (name, cwd) => {
    const trial = await runTrial(sides[name], cwd, shape);
    return { ...pickUse(trial), inputUsd: trial.calls.reduce((usd, call) => usd + priceInput(call), 0) };
  },
  targets: ['gatework', 'gatework-sdk'].map((side) => ({
    side,
    metric: 'inputUsd',
    against: ['bare-client', 'bare-client-marked'],
    most: 1 / 5,
  })),
};
