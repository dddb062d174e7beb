import { z } from 'zod';
import { EXEMPTION_REASONS, type ExemptionReason } from '../../../core/run.ts';

import type { Figure } from '../../../language/figures.ts';

// A figure's entry is one short string, since a reply's length is much of what a check costs.
const writtenRulingSchema = z.strictObject({
  id: z.number(),
  figures: z.array(z.string()).optional(),
  at: z.array(z.string()).optional(),
  reason: z.string().optional(),
  verdict: z.enum(['supported', 'contradicted', 'unsupported', 'estimate', 'not_a_claim']),
});

export const rulingsSchema = z.strictObject({ rulings: z.array(writtenRulingSchema) });

/** What the judge says that one figure rests on. */
export interface FigureEntry {
  figure: string;
  /** Line ids. */
  at: string[];
  /** The judge reads the statement as giving the figure as a bound or an approximation. */
  bound?: Figure['bound'];
  arithmetic?: string | undefined;
  exemption?: ExemptionReason | undefined;
}

/** What the judge says of one statement, before code has checked it. */
export interface Ruling extends Omit<z.infer<typeof writtenRulingSchema>, 'figures'> {
  figures: FigureEntry[];
}

const BOUND_MARK = / !(over|under|about)\b/;

function parseEntry(entry: string): FigureEntry {
  const exemption = EXEMPTION_REASONS.find((reason) => entry.trimEnd().endsWith(`!${reason}`));
  if (exemption) return { figure: entry.slice(0, entry.lastIndexOf('!')).trim(), at: [], exemption };
  const [, bound] = BOUND_MARK.exec(entry) ?? [];
  if (bound) return { ...parseEntry(entry.replace(BOUND_MARK, '')), bound: bound as Figure['bound'] };
  const idsIndex = entry.search(/@[\d.,@ ]*$/);
  const [figure = '', ...arithmetic] = entry.slice(0, idsIndex < 0 ? undefined : idsIndex).split('=');
  const at = idsIndex < 0 ? [] : (entry.slice(idsIndex).match(/\d+\.\d+/g) ?? []);

  return { figure: figure.trim(), at, arithmetic: arithmetic.join('=').trim() || undefined };
}

export function parseRuling({ figures = [], ...ruling }: z.infer<typeof writtenRulingSchema>): Ruling {
  return { ...ruling, figures: figures.map(parseEntry) };
}

export const RULING_INSTRUCTIONS = `You check statements, which another model wrote, against evidence. Rule on each from the evidence alone: your own \
knowledge is none. Every line of evidence has an id, such as 12.3. Evidence marked instruction told the writer what to do, \
and supports only a fact that it states.

verdict:
- supported: the evidence states each of its facts, or they follow from it. Check every part: names, dates, directions and \
qualifiers. Each figure must belong to the thing, period, unit and scale that the statement gives it: check the row and the column.
- contradicted: the evidence says otherwise about some part.
- unsupported: it states a fact that the evidence does not bear out.
- estimate: it is plainly the writer's own estimate, assumption, plan or rating, and any fact in it is supported. An estimate \
attributed to someone else is a fact to check.
- not_a_claim: it states no fact. Headings, opinions, advice, questions, code, fiction that the task asked for, and remarks about \
the text or the work itself are not claims.

Rule on facts, not on analysis. What a writer makes of supported facts (what they suggest, why they matter, a risk, a plausible link \
between them) fails only if the evidence says otherwise, such as by giving another cause, or if it is attributed to a source. \
Loose wording that leaves the facts intact is no error.

Rounding: a figure is right if the source's value rounds to it at the precision written, so 48,213 thousand supports $48.2 \
million and $48 million, but not $48.3 million. "About" allows a round number, and "over" or "under" a true bound. An amount of money that leaves out its table's \
scale is wrong.

figures: for any verdict but contradicted and unsupported, one entry for each of the statement's figures, which starts with it as listed:
- "$48.2M @12.3" cites the line that holds it. If the statement gives it as a bound or roughly, add !over, !under or !about before the @.
- "17.6% = (48.2-41)/41*100 @12.3 12.4" derives it, and cites the lines of all operands. Write operands as the evidence does, without \
separators, with + - * / ** and brackets. Code applies their scales, even mixed ones. A dash in a table is 0. A count is count("Leeds", "Hull"), with \
words from the cited lines for each thing. A date given only relative to a cited one is date. Figures that worked_out lists or that \
any statement derives can be operands, with no line. To repeat one, give just its number.
- "100 !constant" says that it is no claim of fact: !constant (of a formula, or common knowledge), !example, !setting, !period, !reference \
(to a page, line or section), !name, or !estimate (the writer's own estimate, advice or rating).
Code checks every location and does every sum again.

at, on the ruling: for supported, the lines for whatever the figures do not cover. For contradicted, the line that says otherwise.
reason: only for contradicted and unsupported. One sentence on what is wrong and what would put it right.

A source holds for the excerpts after it, and a statement's under for the statements after it. Each figure is listed with what code found, \
which may be wrong: likely (a line that seems to be about it), occurs and unit_unstated (lines that have the value, perhaps by chance), conflict, \
sum and possible_sum, and looks_like and may_be (by its wording). rejected says why code refused an earlier ruling.`;

export const SEARCH_INSTRUCTIONS = `

You see only excerpts. Search for any fact that they do not settle, in the words that the source would use. Put all \
the queries that you need in one call, up to max_lookups with the lines that you read. A short query with one subject finds the most.`;

export const SKEPTIC_INSTRUCTIONS = `

These statements rest on search snippets alone. Try to refute each: rule supported only if a snippet, read strictly, says just \
that about just this subject.`;
