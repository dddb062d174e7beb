import { gatework, peer, runTrial } from '../harness/trial.mjs';
import { STORE } from '../sides/work.mjs';
import { pickUse, shapeFanOut } from './shapes.mjs';

function buildRow(count) {
  const shape = shapeFanOut(count);
  const sides = {
    gatework: gatework(shape.workflow),
    langgraph: peer('langgraph', ['fan-out', count], { store: STORE }),
    mastra: peer('mastra', ['fan-out', count], { store: STORE }),
    'bare-client': peer('bare-client', ['fan-out', count]),
  };
  const measure = async (name, cwd) => {
    const trial = await runTrial(sides[name], cwd, shape);
    return { ...pickUse(trial), firstCallMs: trial.firstCallMs };
  };
  return { sides: Object.keys(sides), setUp: () => measure };
}

export const fanOut = {
  ...buildRow(200),
  title: '200 tool-less one-turn steps, 20 at a time, start-up included',
  targets: ['wallMs', 'cpuMs', 'peakMb'].map((metric) => ({ metric, against: ['langgraph'], most: 1 / 2 })),
};

export const start = {
  ...buildRow(1),
  title: 'From the start to the first model request, for one step and a new store',
  targets: [{ metric: 'firstCallMs', against: ['langgraph'], most: 1 / 3 }],
};
