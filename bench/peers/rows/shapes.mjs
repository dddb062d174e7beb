import { AT_ONCE, ask, listTasks } from '../sides/work.mjs';

/** Each shape has Gatework's `workflow`, and the `tasks` and `needs` that every side is checked against. */
export function shapeFanOut(count, preamble = '') {
  const tasks = listTasks(count);
  const steps = { all: { each: tasks, prompt: preamble + ask('{{ item }}') } };
  return { tasks, workflow: { concurrency: AT_ONCE, steps } };
}

export function shapeGraph(tasks, needs) {
  const toStep = (task) => ({
    needs: needs(task),
    prompt: ask(task, ...needs(task).map((need) => `{{ steps.${need}.output }}`)),
  });
  return { tasks, needs, workflow: { steps: Object.fromEntries(tasks.map((task) => [task, toStep(task)])) } };
}

export function shapeChain(count) {
  const tasks = listTasks(count);
  return shapeGraph(tasks, (task) => (task === tasks[0] ? [] : [tasks[tasks.indexOf(task) - 1]]));
}

export const pickUse = ({ wallMs, cpuMs, peakMb }) => ({ wallMs, cpuMs, peakMb });
