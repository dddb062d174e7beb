import { html, raw } from 'hono/html';
import { type CitationGroup, formatReference, groupCitations } from '../../core/citations.ts';
import { formatUsd } from '../../core/money.ts';
import { formatFinding } from '../../core/run.ts';
import { splitAtRanges } from '../../core/text-range.ts';
import type { ClaimView, MarkedDocument } from '../view-claims.ts';
import type { Report, ReportedStep } from './report.ts';
import { STYLE } from './style.ts';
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

type Html = ReturnType<typeof html>;

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** One file with no script in it. The `html` tag escapes every value. */
export async function formatHtml(report: Report): Promise<string> {
  const { run, description, results, waivers, decisions, artifacts, head } = report;
  const page = await html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}"><meta name="referrer" content="no-referrer">
<title>${run.workflow}: ${run.id}</title><style>${raw(STYLE)}</style></head>
<body><header><p class="dim">Gatework report on ${run.id}</p>
<h1>${run.workflow} ${badge(run.status)}</h1>${description && html`<p>${description}</p>`}
${run.scripted && html`<p class="caveat">${SCRIPTED}</p>`}
<dl>${listFacts(report).map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl></header>
<h2>Decisions and waivers</h2>
${
  decisions.length > 0
    ? table(
        ['When', 'Who', 'Step', 'Decision', 'Reason'],
        decisions.map(({ at, by, step, what, reason }) => [formatInstant(at), by, step, what, reason]),
      )
    : html`<p>No person has decided on any step.</p>`
}
${
  waivers.length > 0
    ? table(
        ['Waived', 'Reason', 'Steps'],
        waivers.map(({ what, reason, steps }) => [what, reason, steps.join(', ')]),
      )
    : html`<p>Nothing was waived.</p>`
}
<h2>Results</h2>${results.length > 0 ? results.map(formatResult) : html`<p>No step has passed with a result.</p>`}
<h2>Steps</h2>${formatTimeline(report)}
${artifacts.length > 0 && html`<h2>Files</h2><ul>${artifacts.map((path) => html`<li><code>${path}</code></li>`)}</ul>`}
<footer class="dim">The log has ${run.lastEvent} events, and its head is <code>${head}</code>.</footer></body></html>
`;
  return String(page);
}

function badge(status: string): Html {
  return html`<span class="badge ${status}">${status.replace('_', ' ')}</span>`;
}

function table(header: string[], rows: (string | Html | undefined)[][]): Html {
  return html`<div class="scroll"><table><thead><tr>${header.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table></div>`;
}

function formatResult(step: ReportedStep): Html {
  const marks = step.gates.flatMap((verdict) => verdict.marks ?? []);
  const exemptionRows = listExemptionRows(step);
  return html`<section id="${step.anchor}"><h3>${step.id}</h3><p class="dim">${describeGates(step)}</p>
${listCaveats(step).map((caveat) => html`<p class="caveat">${caveat}</p>`)}
${step.documents.map((document) => formatDocument(step, document))}
${exemptionRows.length > 0 && table(EXEMPTION_COLUMNS, exemptionRows)}
${
  marks.length > 0 &&
  html`<details><summary>The quality judge's marks</summary>${table(
    ['Criterion', 'Mark', 'Reason'],
    marks.map(({ criterion, mark, reason }) => [criterion, String(mark), reason]),
  )}</details>`
}</section>`;
}

function formatDocument({ anchor }: ReportedStep, { name, html: body, clipped, claims }: MarkedDocument): Html {
  return html`<article><h4 class="name">${name}${clipped && ' (its start)'}</h4><div class="sides"><div class="text">${raw(body)}</div>
${claims.length > 0 && html`<ol class="claims">${claims.map((claim) => formatClaim(anchor, claim))}</ol>`}</div></article>`;
}

function formatClaim(anchor: string, claim: ClaimView): Html {
  const { number, status, marked, text, evidence, arithmetic = [] } = claim;
  return html`<li id="${anchor}-${number}" value="${number}">${badge(status)} ${!marked && text}
${claim.finding && html`<p class="finding">${describeRepair(claim)}</p>`}
${describeUnconfirmedFigures(claim).map((line) => html`<p class="finding">${line}</p>`)}
${arithmetic.map((line) => html`<p><code>${line}</code></p>`)}
${groupCitations(evidence).map(formatCitationGroup)}</li>`;
}

function formatCitationGroup({ quote, highlights, origin, tier, references }: CitationGroup): Html {
  const segments = splitAtRanges(quote, highlights).map(({ text, isHighlighted }) =>
    isHighlighted ? html`<mark>${text}</mark>` : text,
  );
  const captions = [
    tier === 'primary' ? origin.label : `${origin.label} (${tier})`,
    ...references.map(formatReference),
  ];
  return html`<blockquote>${segments}${captions.map((caption) => html`<cite>${caption}</cite>`)}</blockquote>`;
}

function formatTimeline({ run, steps }: Report): Html {
  const [from, to] = [Date.parse(run.startedAt), run.endedAt ? Date.parse(run.endedAt) : Date.now()];
  const toPercent = (ms: number): string => Math.max(0, (100 * ms) / Math.max(1, to - from)).toFixed(2);
  const bar = ({ startedAt, endedAt, isCritical }: ReportedStep): Html | undefined => {
    if (!startedAt) return undefined;
    const [start, end] = [Date.parse(startedAt), endedAt ? Date.parse(endedAt) : to];
    return html`<div class="track"><div class="bar ${isCritical && 'critical'}" style="margin-left:${toPercent(start - from)}%;width:${toPercent(end - start)}%"></div></div>`;
  };
  const explain = (step: ReportedStep): Html => {
    const findings = step.gates.flatMap((verdict) => verdict.findings.map(formatFinding));
    return html`${describeGates(step)}${[step.reason ?? [], findings].flat().map((line) => html`<p class="finding">${line}</p>`)}`;
  };
  const rows = steps.map((step) => [
    step.documents.length > 0 ? html`<a href="#${step.anchor}">${step.id}</a>` : step.id,
    badge(step.status),
    explain(step),
    formatUsd(step.costUsd),
    formatSpan(step),
    bar(step),
  ]);
  return html`${table(['Step', 'Status', 'Verdicts', 'Cost', 'Took', 'Timeline'], rows)}<p class="dim">The dark bars are the critical path.</p>`;
}
