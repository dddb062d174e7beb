// Validates a reply file and converts it to Messages API content blocks.
import { Ajv2020 } from 'ajv/dist/2020.js';
import { z } from 'zod';

const ajv = new Ajv2020({ strict: false, allErrors: true, validateFormats: false, validateSchema: false });
const validators = new Map();

const textReplySchema = z.strictObject({ text: z.string().min(1) });
const toolReplySchema = z.strictObject({
  text: z.string().optional(),
  tool_calls: z.array(z.strictObject({ name: z.string(), input: z.looseObject({}) })).min(1),
});

/** Returns the content blocks for `fileText`. Throws if it is not a valid reply to `exchange`. */
export function parseReply(fileText, exchange) {
  const reply = JSON.parse(fileText);
  if (reply?.tool_calls !== undefined) return parseToolCalls(reply, exchange);

  const { outputSchema } = exchange.instructions;
  if (!outputSchema) return [{ type: 'text', text: parseShape(textReplySchema, reply).text }];
  const isWrapped = textReplySchema.safeParse(reply).success && !outputSchema.properties?.text;
  const answer = isWrapped ? JSON.parse(reply.text) : reply;
  assertMatchesSchema(answer, outputSchema, 'answer');
  return [{ type: 'text', text: JSON.stringify(answer) }];
}

function parseToolCalls(reply, { name: exchangeName, instructions, toolChoice }) {
  const { text, tool_calls: calls } = parseShape(toolReplySchema, reply);
  const tools = toolChoice?.type === 'none' ? [] : instructions.tools;
  const blocks = calls.map(({ name, input }, index) => {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) {
      const available = tools.map((candidate) => candidate.name).join(', ') || 'none, so give the final answer';
      throw new Error(`tool_calls/${index}/name is "${name}". Available tools: ${available}.`);
    }
    assertMatchesSchema(input, tool.input_schema ?? {}, `tool_calls/${index}/input`);
    // The id is part of the next request's hash, so it must be the same in every rerun.
    return { type: 'tool_use', id: `toolu_${exchangeName.replaceAll('-', '_')}_${index}`, name, input };
  });
  return text ? [{ type: 'text', text }, ...blocks] : blocks;
}

function parseShape(schema, reply) {
  const { data, error } = schema.safeParse(reply);
  if (error) throw new Error(z.prettifyError(error));
  return data;
}

function assertMatchesSchema(value, schema, valueName) {
  const validate = validators.getOrInsertComputed(JSON.stringify(schema), () => ajv.compile(schema));
  if (validate(value)) return;
  const errors = validate.errors.map(
    ({ instancePath, message, params }) => `${valueName}${instancePath} ${message} ${JSON.stringify(params)}`,
  );
  throw new Error(errors.join('\n'));
}
