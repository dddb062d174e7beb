import { gatework, peer, runTrial } from '../harness/trial.mjs';
import { isSlow, JOIN, LANES, listNeeds, STORE } from '../sides/work.mjs';
import { pickUse, shapeGraph } from './shapes.mjs';

const SLOW_MS = 2000;
const QUICK_MS = 200;
/** One slow step and three quick ones, and then the join. */
const CRITICAL_PATH_MS = SLOW_MS + 4 * QUICK_MS;

const tasks = [...LANES.flat(), JOIN];
const replies = Object.fromEntries(tasks.map((task) => [task, { delay: `${isSlow(task) ? SLOW_MS : QUICK_MS}ms` }]));
const shape = { ...shapeGraph(tasks, listNeeds), replies };
const sides = {
  gatework: gatework(shape.workflow),
  langgraph: peer('langgraph', ['lanes'], { store: STORE }),
  'langgraph-nested': peer('langgraph', ['nested-lanes'], { store: STORE }),
  mastra: peer('mastra', ['lanes'], { store: STORE }),
  'mastra-nested': peer('mastra', ['nested-lanes'], { store: STORE }),
};

export const lanes = {
  title: 'Four lanes of four steps, each with one of 2 s among those of 0.2 s, and then a join',
  sides: Object.keys(sides),
  setUp: () => async (name, cwd) => {
    const trial = await runTrial(sides[name], cwd, shape);
    return { ...pickUse(trial), overPath: trial.spanMs / CRITICAL_PATH_MS };
  },
  targets: [{ metric: 'overPath', most: 1.02 }],
};
