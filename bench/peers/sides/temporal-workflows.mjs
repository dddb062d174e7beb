import { proxyActivities } from '@temporalio/workflow';
import { ask } from './work.mjs';

const { callModel } = proxyActivities({ startToCloseTimeout: '1 minute' });

export async function chain(tasks) {
  const outputs = [];
  for (const task of tasks) outputs.push(await callModel(ask(task, ...outputs.slice(-1))));
  return outputs;
}

/** The worker decides how many run at once. */
export function fanOut(tasks) {
  return Promise.all(tasks.map((task) => callModel(ask(task))));
}
