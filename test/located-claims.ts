import type { Citation, Claim, Location, Verdict } from '../src/core/run.ts';
import { hashOf, putBlob } from '../src/store/blobs.ts';
import { type createProject, NO_JUDGES } from './project.ts';

const EXPENSE_ROWS = Array.from({ length: 30 }, (_, index) => `| Expense ${index + 1} | 0.${index} | 0.${index} |`);

const SOURCES = {
  'filing.pdf': [
    'Sales were $9.6 billion. Tax was 9%.\n\fResults, in millions of dollars',
    '| | 2026 | 2025 |',
    ...EXPENSE_ROWS,
    '| Operating profit | 5.3 | 4.1 |',
    '| Net debt | 12.5 | 9.8 |\n\fPrices have risen by 9% since 2025.\n\f',
  ].join('\n'),
  'about.html': '<html><body><p>Acme has <b>412</b> staff &amp; a &lt;script&gt; tag.</p></body></html>',
  'sites.json': '{"sites":[{"city":"Leeds","vans":37}]}',
};
type SourceName = keyof typeof SOURCES;

/** Cites the last occurrence of `value` in the source. */
function createCitation(
  label: SourceName,
  quote: string,
  value: string,
  address: Partial<Location>,
  figure?: string,
): Citation {
  const [start, quoteStart] = [SOURCES[label].lastIndexOf(value), quote.indexOf(value)];
  return {
    origin: { label },
    tier: 'primary',
    hash: hashOf(SOURCES[label]),
    quote,
    location: { start, end: start + value.length, ...address },
    highlight: { start: quoteStart, end: quoteStart + value.length },
    figure,
  };
}

const citeProfit = (value: string, column: string, figure?: string): Citation =>
  createCitation(
    'filing.pdf',
    'Operating profit | 5.3 | 4.1',
    value,
    { page: 2, cell: { row: 'Operating profit', column } },
    figure,
  );

export const PRICE_CITATION = createCitation(
  'filing.pdf',
  'Prices have risen by 9% since 2025.',
  '9%',
  { page: 3 },
  '9%',
);

const STATEMENTS: Omit<Claim, 'where'>[] = [
  {
    text: 'Operating profit rose 29% to $5.3 million.',
    status: 'verified',
    arithmetic: ['($5.3 million − $4.1 million) / $4.1 million × 100 = 29%'],
    evidence: [citeProfit('5.3', '2026', '$5.3 million'), citeProfit('4.1', '2025')],
  },
  { text: 'Prices have risen by 9%.', status: 'verified', evidence: [PRICE_CITATION] },
  {
    text: 'Acme has 412 staff.',
    status: 'verified',
    evidence: [createCitation('about.html', 'Acme has 412 staff & a <script> tag.', '412', {}, '412')],
  },
  {
    text: 'It owns 37 trucks.',
    status: 'unconfirmed',
    unconfirmed: [{ figure: '37', reason: 'No location names trucks.' }],
    evidence: [createCitation('sites.json', 'city: Leeds, vans:37', '37', { path: '/sites/0/vans' }, '37')],
  },
  // The shape of a claim that was stored before citations had locations.
  {
    text: 'Tax was 9%.',
    status: 'verified',
    evidence: [{ origin: PRICE_CITATION.origin, tier: 'primary', hash: PRICE_CITATION.hash, quote: '9%' }],
  },
];

const VERDICT: Verdict = {
  gate: 'facts',
  passed: true,
  findings: [],
  claims: STATEMENTS.map((claim, index) => ({ ...claim, where: `output:${index + 1}` })),
  // Older stored verdicts have no `unconfirmed` count.
  coverage: { verified: 4, weak: 0, estimate: 0, unchecked: 0 },
  exemptions: [{ where: 'output:6', claim: 'Retry <b>3</b> times.', figure: '3', reason: 'setting' }],
};

/** Creates the run `r`, whose step `write` has a fixed facts verdict with one claim for each kind of citation. */
export async function storeLocatedClaims(project: ReturnType<typeof createProject>): Promise<void> {
  const output = [...STATEMENTS.map(({ text }) => text), 'Retry <b>3</b> times.'].join('\n');
  await project.run(
    { gates: NO_JUDGES, steps: { write: { prompt: 'Go.' } } },
    { script: { steps: { write: output } } },
  );
  await project.withBackend(({ store }) =>
    store.writeAlone(async (tx) => {
      await tx
        .updateTable('results')
        .set({ verdicts_json: JSON.stringify([VERDICT]) })
        .execute();
      for (const text of Object.values(SOURCES)) await putBlob(tx, 'r', text);
    }),
  );
}
