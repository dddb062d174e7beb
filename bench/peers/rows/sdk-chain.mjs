import { gatework, peer, runTrial } from '../harness/trial.mjs';
import { pickUse, shapeChain } from './shapes.mjs';

const STEPS = 20;
const MODEL_MS = 500;

const shape = { ...shapeChain(STEPS), replies: { '*': { delay: `${MODEL_MS}ms` } } };
const sides = {
  gatework: gatework({ ...shape.workflow, agent: { tools: ['Read'] } }),
  'bare-sdk': peer('bare-sdk', [STEPS]),
};

export const sdkChain = {
  title: `A chain of ${STEPS} Agent SDK steps, with a model that takes ${MODEL_MS} ms`,
  sides: Object.keys(sides),
  setUp: () => async (name, cwd) => {
    const trial = await runTrial(sides[name], cwd, shape);
    return { ...pickUse(trial), addedMs: (trial.spanMs - STEPS * MODEL_MS) / (STEPS - 1) };
  },
  targets: [
    { metric: 'addedMs', against: ['bare-sdk'], most: 1 / 2 },
    { metric: 'cpuMs', against: ['bare-sdk'], most: 1.15 },
  ],
};
