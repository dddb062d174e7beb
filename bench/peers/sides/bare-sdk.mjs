// The Agent SDK, with a query for each step. It keeps its own transcripts on disk.
import { query } from '@anthropic-ai/claude-agent-sdk/core';
import { ask, listTasks, MAX_TOKENS, MODEL, printOutputs, SYSTEM } from './work.mjs';

const options = {
  model: MODEL,
  systemPrompt: SYSTEM,
  tools: ['Read'],
  settingSources: [],
  env: { ...process.env, CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(MAX_TOKENS) },
};

const outputs = [];
for (const task of listTasks(process.argv[2])) {
  const prompt = ask(task, ...outputs.slice(-1));
  // The next step starts at the result, and does not wait for this one's process to end.
  const { result } = await new Promise((resolve, reject) => {
    const read = async () => {
      for await (const message of query({ prompt, options })) if (message.type === 'result') resolve(message);
    };
    read().catch(reject);
  });
  outputs.push(result);
}
printOutputs(outputs);
