export const call = (tool, input = {}, more = {}) => ({ tool, input, ...more });
export const bash = (command, more) => call('Bash', { command }, more);
export const read = (file_path) => call('Read', { file_path });
export const write = (file_path, content, more) => call('Write', { file_path, content }, more);
export const hand = (subagent_type, more) =>
  call('Agent', { subagent_type, description: 'Work', prompt: 'Go.', ...more });

/** A reply that is billed for all that it may be. */
export const GREEDY = { usage: { output_tokens: 'max' } };

export const callsBy = (model, role) => model.calls.filter((one) => one.role === role);
export const callsOf = (model, agent) => model.calls.filter(({ headers }) => headers['x-gatework-agent'] === agent);

/** For each of the agent's calls that reached the model, how many turns its conversation had had. */
export function listTurns(model, step = 'a') {
  const calls = model.calls.filter((call) => call.step === step && call.role === 'agent');
  return calls.map(({ request }) => request.messages.filter(({ role }) => role === 'assistant').length);
}

/** The tool results that the agent was given, in the order of its calls. */
export function listToolResults(model) {
  const blocks = model.calls
    .findLast((call) => call.role === 'agent')
    .request.messages.flatMap((message) => message.content);
  return blocks
    .filter((block) => block.type === 'tool_use')
    .map((use) => blocks.find((block) => block.tool_use_id === use.id))
    .map((result) => ({
      isError: result.is_error ?? false,
      text: typeof result.content === 'string' ? result.content : JSON.stringify(result.content),
    }));
}
