import { ChatAnthropic } from '@langchain/anthropic';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import {
  AT_ONCE,
  ask,
  JOIN,
  LANES,
  listNeeds,
  listTasks,
  MAX_TOKENS,
  MODEL,
  nameStep,
  printOutputs,
  STORE,
  SYSTEM,
} from './work.mjs';

const State = Annotation.Root({
  outputs: Annotation({ reducer: (all, more) => ({ ...all, ...more }), default: () => ({}) }),
});
const model = new ChatAnthropic({ model: MODEL, maxTokens: MAX_TOKENS });

async function perform(task, earlier = []) {
  const messages = [
    { role: 'system', content: SYSTEM },
    { role: 'user', content: ask(task, ...earlier) },
  ];
  return { outputs: { [task]: (await model.invoke(messages, { headers: nameStep(task) })).text } };
}

function addStep(graph, task) {
  const listEarlier = ({ outputs }) => listNeeds(task).map((need) => outputs[need]);
  return graph.addNode(task, (state) => perform(task, listEarlier(state)));
}

function addLane(graph, lane) {
  for (const [at, task] of lane.entries()) addStep(graph, task).addEdge(lane[at - 1] ?? START, task);
  return graph;
}

const GRAPHS = {
  'fan-out': (count) =>
    new StateGraph(State)
      .addNode('step', ({ task }) => perform(task))
      .addConditionalEdges(START, () => listTasks(count).map((task) => new Send('step', { task })))
      .addEdge('step', END),
  lanes: () => addStep(LANES.reduce(addLane, new StateGraph(State)), JOIN).addEdge(listNeeds(JOIN), JOIN),
  // A graph moves in lockstep, so each lane must be a graph of its own to go at its own pace.
  'nested-lanes': () => {
    const graph = addStep(new StateGraph(State), JOIN);
    const names = LANES.map((_, at) => `lane${at}`);
    for (const [at, name] of names.entries())
      graph.addNode(name, addLane(new StateGraph(State), LANES[at]).compile()).addEdge(START, name);
    return graph.addEdge(names, JOIN);
  },
};

const [kind, count] = process.argv.slice(2);
const graph = GRAPHS[kind](count).compile({ checkpointer: SqliteSaver.fromConnString(STORE) });
const config = { configurable: { thread_id: 'run' }, maxConcurrency: AT_ONCE, durability: 'sync' };
printOutputs(Object.values((await graph.invoke({ outputs: {} }, config)).outputs));
