import { type CitationGroup, formatReference, groupCitations } from '../../core/citations.ts';
import { formatUsd } from '../../core/money.ts';
import { formatFinding } from '../../core/run.ts';
import { formatDuration } from '../../core/text.ts';
import { splitAtRanges } from '../../core/text-range.ts';
import type { ClaimView } from '../view-claims.ts';
import type { Report, ReportedStep } from './report.ts';
import {
  describeGates,
  describeRepair,
  describeUnconfirmedFigures,
  EXEMPTION_COLUMNS,
  formatInstant,
  formatSpan,
  listCaveats,
  listExemptionRows,
  listFacts,
  SCRIPTED,
} from './wording.ts';

/** So that a renderer shows the text as it is, on one line. */
const plain = (text = ''): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&]|^[#+=-]/g, '\\$&');

/** What a model wrote may hold HTML and images, so it goes in a fence that nothing in it can close. */
function fence(text: string): string {
  const longest = [...text.matchAll(/`+/g)].reduce((most, [ticks]) => Math.max(most, ticks.length), 2);
  const ticks = '`'.repeat(longest + 1);
  return `${ticks}text\n${text.trimEnd()}\n${ticks}`;
}

function table(header: string[], rows: (string | undefined)[][]): string {
  return [header, header.map(() => '---'), ...rows.map((row) => row.map(plain))]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

export function formatMarkdown(report: Report): string {
  const { run, description, steps, results, waivers, decisions, artifacts, head } = report;
  const facts = [['Run', run.id], ...listFacts(report)];
  const toRow = (step: ReportedStep): string[] => [
    step.id,
    step.status,
    [describeGates(step), step.reason, ...step.gates.flatMap(({ findings }) => findings.map(formatFinding))]
      .filter(Boolean)
      .join('. '),
    formatUsd(step.costUsd),
    step.startedAt ? formatDuration(Date.parse(step.startedAt) - Date.parse(run.startedAt)) : '',
    formatSpan(step),
    step.isCritical ? 'yes' : '',
  ];
  const blocks = [
    `# ${plain(run.workflow)}`,
    plain(description),
    run.scripted ? SCRIPTED : '',
    facts.map(([name, value]) => `- **${plain(name)}:** ${plain(value)}`).join('\n'),
    '## Decisions and waivers',
    decisions.length > 0
      ? table(
          ['When', 'Who', 'Step', 'Decision', 'Reason'],
          decisions.map(({ at, by, step, what, reason }) => [formatInstant(at), by, step, what, reason]),
        )
      : 'No person has decided on any step.',
    waivers.length > 0
      ? table(
          ['Waived', 'Reason', 'Steps'],
          waivers.map(({ what, reason, steps }) => [what, reason, steps.join(', ')]),
        )
      : 'Nothing was waived.',
    '## Results',
    ...(results.length > 0 ? results.flatMap(formatResult) : ['No step has passed with a result.']),
    '## Steps',
    table(['Step', 'Status', 'Verdicts', 'Cost', 'Began after', 'Took', 'Critical path'], steps.map(toRow)),
    ...(artifacts.length > 0 ? ['## Files', artifacts.map((path) => `- ${plain(path)}`).join('\n')] : []),
    `The log has ${run.lastEvent} events, and its head is \`${head}\`.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function formatResult(step: ReportedStep): string[] {
  const exemptionRows = listExemptionRows(step);
  return [
    `### ${plain(step.id)}`,
    describeGates(step),
    ...listCaveats(step).map((caveat) => `> ${plain(caveat)}`),
    ...step.documents.flatMap(({ name, text, clipped, claims }) => [
      `#### ${plain(name)}${clipped ? ' (its start)' : ''}`,
      fence(text),
      claims.map(formatClaim).join('\n'),
    ]),
    exemptionRows.length > 0 ? table(EXEMPTION_COLUMNS, exemptionRows) : '',
  ];
}

/** Every list item starts with fixed text, so that a model's text cannot open a nested block. */
function formatClaim(claim: ClaimView): string {
  const { text, status, evidence, arithmetic = [] } = claim;
  const notes = [describeRepair(claim), ...describeUnconfirmedFigures(claim)].filter(Boolean);
  const details = [
    ...notes.map((note) => `Note: ${plain(note)}`),
    ...arithmetic.map((line) => `Arithmetic: ${plain(line)}`),
    ...groupCitations(evidence).map(formatCitationGroup),
  ];
  return [`- **${status}:** ${plain(text)}`, ...details.map((detail) => `  - ${detail}`)].join('\n');
}

function formatCitationGroup({ quote, highlights, origin, references }: CitationGroup): string {
  const segments = splitAtRanges(quote, highlights).map(({ text, isHighlighted }, index, all) => {
    if (!isHighlighted) return plain(text);
    // CommonMark can ignore a `**` that has a letter or digit on its outer side, or a space on its inner side.
    const adjacentCharacters = `${all[index - 1]?.text.at(-1) ?? ''}${all[index + 1]?.text[0] ?? ''}`;
    const needsTag = /[^\s\p{P}\p{S}]/u.test(adjacentCharacters) || text !== text.trim();
    return needsTag ? `<strong>${plain(text)}</strong>` : `**${plain(text)}**`;
  });
  const source = [origin.label, references.map(formatReference).join('; ')].filter(Boolean).join(': ');
  return `Source: "${segments.join('')}" (${plain(source)})`;
}
