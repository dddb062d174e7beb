import { findInexactInteger, isDeeperThan, type Json, type JsonObject, tryParseJson } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';
import type { Ending, Reply } from '../core/reply.ts';
import { OUT_OF_TURNS } from '../core/routing.ts';
import type { Finding } from '../core/run.ts';
import { clip } from '../core/text.ts';
import { compileOutputSchema } from '../workflow/output-schema.ts';

export const MOST_FINDINGS = 20;
const CUT_OFF = 'The answer was cut off at the token limit. Give it again, whole and shorter.';

const INCOMPLETE: Record<Exclude<Ending, 'complete'>, string> = {
  cut_off: CUT_OFF,
  cut_by_cap: 'The answer was cut off before its end. Give it again, whole.',
  out_of_turns: OUT_OF_TURNS,
  refused: 'The model declined to answer.',
};

/** A model may wrap its JSON in a code fence, with a line of introduction. Two such blocks are ambiguous. */
export function readModelJson(text: string): Json | undefined {
  const whole = tryParseJson(text);
  if (whole !== undefined) return whole;
  const blocks = text.split(/^[ \t]*```[\w-]*[ \t]*$/m);
  return blocks.length === 3 ? tryParseJson(blocks[1] ?? '') : undefined;
}

/** The `output` gate. `output` is the reply as a value, if it is one. */
export async function checkOutput(
  { text, ending }: Reply,
  schema: JsonObject | undefined,
  parse: (text: string) => Json | undefined,
): Promise<{ output: Json; findings: Finding[] }> {
  if (ending !== 'complete') return { output: text, findings: [{ message: INCOMPLETE[ending] }] };
  if (!schema) return { output: text, findings: [] };
  const output = parse(text);
  if (output === undefined) {
    const message = `The output must be JSON that fits the schema, and nothing else. It was: ${JSON.stringify(clip(text, 120))}`;
    return { output: text, findings: [{ message }] };
  }
  if (isDeeperThan(output, LIMITS.nesting))
    return { output: text, findings: [{ message: `The output is nested more than ${LIMITS.nesting} deep.` }] };
  const inexact = findInexactInteger(text);
  if (inexact)
    return {
      output: text,
      findings: [{ message: `${clip(inexact, 40)} has too many digits to keep as a number. Give it as a string.` }],
    };
  const faults = (await compileOutputSchema(schema))(output);
  return { output, findings: faults.slice(0, MOST_FINDINGS).map((message) => ({ message })) };
}
