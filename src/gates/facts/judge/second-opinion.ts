import { z } from 'zod';
import type { Judge } from '../../gate.ts';
import { askJudge, getOnlyAnswer } from '../../judge.ts';
import type { TracedStatement } from '../trace.ts';
import type { Wording } from '../wording.ts';
import { formatContext } from './request.ts';

/** A number or a quotation that a ruling lets pass with no source. */
export interface ExemptionRequest {
  statement: TracedStatement;
  figure: string;
  /** Set for a constant in the judge's own arithmetic. */
  arithmetic?: string | undefined;
  wording?: Wording | undefined;
}

const INSTRUCTIONS = `Each item is a statement that a model wrote, and one number or quotation, which has no source. Say whether it needs one.

needs_source is true if a reader would take it as a fact about the world: a measurement, an amount, a count, a date of an event, \
someone's words, or an estimate attributed to someone other than the writer. Advice, a question or a heading can contain such a fact.

It is false for a constant of a formula or of common knowledge, an example value, a setting or an instruction, a period that only frames \
the statement, a reference to a page, line or section, part of a name, and what is plainly the writer's own estimate, assumption, \
advice or rating.

If an item has arithmetic, the number is a factor in it. Then needs_source is false only if the formula for the statement's figure calls for \
just that constant, as it does for 12 months in a year or for the number of values in a mean.

looks_like and may_be are guesses from the wording, and may be wrong. When in doubt, answer true.`;

const answerSchema = z.strictObject({
  answers: z.array(z.strictObject({ id: z.number(), needs_source: z.boolean() })),
});

/** Asks a context that has not seen the ruling. Returns, for each request, whether it agrees that no source is needed. */
export async function confirmExemptions(judge: Judge, requests: ExemptionRequest[]): Promise<boolean[]> {
  const items = requests.map(({ statement, figure, arithmetic, wording }, index) => ({
    id: index + 1,
    under: formatContext(statement),
    text: statement.text,
    figure,
    arithmetic,
    ...(wording && { [wording.isClear ? 'looks_like' : 'may_be']: wording.reason }),
  }));
  const { answers } = await askJudge(judge, { instructions: INSTRUCTIONS, material: { items }, schema: answerSchema });
  const message = `The judge did not answer once for each of ${items.length} items.`;
  return items.map(({ id }) => !getOnlyAnswer(answers, id, message).needs_source);
}
