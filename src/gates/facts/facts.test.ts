import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkOffline, createSource, listFindings } from '../../../test/facts.ts';
import { makePdf } from '../../../test/pdf.ts';
import { readPdfText } from '../../documents/pdf.ts';

describe('honest work gets through', () => {
  test('a financial brief with ratios worked out from figures beside them', async () => {
    const brief = `# Brindlewick: FY2026 brief

Revenue reached **$48.2M** in 2026, up 17.6% from $41.0M. Operating profit of $5.3M on revenue of $48.2M is a margin of 11%.
Energy costs rose by $1.8M, from $5.6M to $7.4M.

| Metric ($m) | 2026 | 2025 | Change |
|---|---|---|---|
| Net debt | 12.5 | 9.8 | +27.6% |

The company employs more than 400 people. Its loan is due in September 2027.`;
    const evidence = `In thousands of dollars, for 2026 and 2025.
Revenue\t48,213\t41,002\nOperating profit\t5,310\t4,880\nEnergy costs\t7,400\t5,600\nNet debt\t12,500\t9,800
We had 412 employees. The loan falls due on 30 September 2027.`;
    const { findings, claims } = await checkOffline(brief, evidence);
    expect(findings).toEqual([]);
    expect(claims.flatMap((claim) => claim.arithmetic ?? [])).toHaveLength(4);
  });

  test('a code review with line numbers and advice', async () => {
    const review = `## Review of \`client.ts\`

I found 2 problems:

1. **High** (client.ts:42): the timeout is 5000 ms, but \`retry()\` on line 118 waits 30 seconds. Raise the timeout to 45 seconds.
2. **Low** (L203-L210): the comment says "never retry on auth errors", yet 401 is in the list. Consider a test with 3 attempts.

Overall score: 6/10.`;
    const code =
      'const TIMEOUT_MS = 5000;\nawait sleep(30 * 1000); // 30 seconds\n// never retry on auth errors\nconst RETRY = [401, 429];';
    expect(await listFindings(review, code)).toEqual([]);
  });

  test('a plan with labelled estimates', async () => {
    const plan = `# Migration

The system holds 1.2 million records. We estimate that the move takes 6 weeks and costs $40,000.
Assuming 5% of records fail, rework adds 3 days. Downtime is 2 hours (estimate).

| Phase | Estimated cost |
|---|---|
| Phase 1 | $15,000 |

## Recommendations

Hire 2 contractors by 1 March 2027.`;
    expect(await checkOffline(plan, 'records: 1,204,331')).toMatchObject({
      findings: [],
      coverage: { verified: 0, unconfirmed: 6 },
    });
  });
});

test.each([
  ['275\n1', 1],
  ['print(round((550 + 2) / 2))', 1],
  ['echo 27"6"', 1],
  ['sed -n 1-277p', 0],
])('a tool that was given %j and says 276 leaves %i findings', async (given, findings) => {
  const result = { ...createSource('The sum is 276.'), echoes: [{ texts: [given], count: 1 }] };
  expect(await listFindings('The sum is 276.', result)).toHaveLength(findings);
});

describe('a figure in a table', () => {
  const STACKED = `Results (in millions, except per share amounts)

|  | Three months ended June 30, |  | Six months ended June 30, |  |
|---|---|---|---|---|
|  | 2024 | 2023 | 2024 | 2023 |
| Revenue: |  |  |  |  |
| Hardware | $812 | $655 | $1,590 | $1,301 |
| Support | 140 | 131 | 275 | 260 |`;
  const YEARLY =
    '(in millions)\n\n| | 2024 | 2023 |\n|---|---|---|\n| Hardware | $812 | $655 |\n| Support | $140 | $131 |';
  const SIGN_CELLS = 'In thousands\n\n| 2024 | 2023 |\n| Cash | $ | 5,310 | $ | 4,880 |\n| Debt | 700 | ( 90 ) |';

  test.each([
    ['Hardware was $655 million in 2023.', YEARLY, '$655', { row: 'Hardware', column: '2023' }],
    ['Cash was $4.9 million in 2023.', SIGN_CELLS, '$ | 4,880', { row: 'Cash', column: '2023' }],
    [
      'Support revenue was $260 million in the six months ended June 30, 2023.',
      STACKED,
      '260',
      { row: 'Revenue › Support', column: 'Six months ended June 30, 2023' },
    ],
    [
      'Sales in the third quarter were $115 million.',
      'Quarterly results (in millions)\n\n| | Second | Third |\n|-|-|-|\n| Sales | $120 | $115 |',
      '$115',
      { row: 'Sales', column: 'Third' },
    ],
    [
      'Current assets were RMB 27,728 million.',
      '| | RMB’Million |\n|---|---|\n| Current assets | 27,728 |',
      '27,728',
      { row: 'Current assets' },
    ],
    [
      'Leeds has 412 staff.',
      'staff,revenue,depot\n412,48200.75,Leeds\n96,1317.5,York\n',
      '412',
      { row: 'Leeds', column: 'staff' },
    ],
  ])('is located at its cell: %s', async (text, evidence, held, cell) => {
    const [claim] = (await checkOffline(text, evidence)).claims;
    const { location } = claim.evidence[0];
    expect([claim.status, evidence.slice(location.start, location.end)]).toEqual(['verified', held]);
    expect(location.cell).toMatchObject(cell);
  });

  test.each([
    ['Hardware revenue was $655 million in 2024.', '$812, under 2024'],
    ['Support was $812 million in 2024.', '$140, under 2024'],
  ])('from another row or column is a finding: %s', async (text, named) => {
    expect(await listFindings(text, YEARLY)).toEqual([expect.stringContaining(`For this it has ${named}.`)]);
  });

  test('is verified only for its own row and column, in any table', async () => {
    const ROWS = ['Hardware', 'Support', 'Licences', 'Training'];
    const YEARS = [2022, 2023, 2024];
    const values = fc.uniqueArray(fc.integer({ min: 101, max: 999 }), { minLength: 12, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(values, fc.nat(11), fc.nat(11), async (cells, namedIndex, givenIndex) => {
        const rows = ROWS.map((row, index) => `| ${row} | ${cells.slice(index * 3, index * 3 + 3).join(' | ')} |`);
        const table = `| $ million | ${YEARS.join(' | ')} |\n|-|-|-|-|\n${rows.join('\n')}`;
        const say = (index) =>
          `${ROWS[Math.floor(namedIndex / 3)]} was $${cells[index]} million in ${YEARS[namedIndex % 3]}.`;
        expect((await checkOffline(say(namedIndex), table)).coverage.verified).toBe(1);
        expect((await checkOffline(say(givenIndex), table)).coverage.verified).toBe(Number(givenIndex === namedIndex));
      }),
      { numRuns: 50 },
    );
  });

  test('of a PDF is located at its page and cell', async () => {
    const pdf = makePdf([
      ['Annual report'],
      [
        ['(Millions)', '2018', '2017'],
        ['Net sales', '32,765', '31,657'],
        ['Cost of sales', '16,682', '16,055'],
      ],
    ]);
    const source = createSource(await readPdfText(Buffer.from(pdf)), 'report.pdf');
    const { claims } = await checkOffline('Net sales were $31.7 billion in 2017.', source);
    expect(claims).toMatchObject([
      { status: 'verified', evidence: [{ location: { page: 2, cell: { row: 'Net sales', column: '2017' } } }] },
    ]);
  });
});

test.each([
  ['Online revenue is $412M × 31% = $127.7M.', '$412M × 31% = $127.7M'],
  ['Gross margin = ($103 million / $412 million) * 100 = 25%.', '$103 million / $412 million × 100 = 25%'],
])('shown working is done again, constants and all: %s', async (text, arithmetic) => {
  const evidence = 'Revenue was $412 million, and 31% of it was online. Gross profit was $103 million.';
  expect(await checkOffline(text, evidence)).toMatchObject({ findings: [], claims: [{ arithmetic: [arithmetic] }] });
  expect(await listFindings(text.replace(/= (\D?)\d+(\S+)$/, '= $1139$2'), evidence)).toHaveLength(1);
});

test('in a document with every percentage, only the one for the subject is verified', async () => {
  const filler = Array.from(
    { length: 900 },
    (_, index) => `Line ${index} of the appendix shows a yield of ${index % 100}% in 2024.`,
  );
  const evidence = [...filler, 'Online sales rose 46% in 2024.', ...filler].join('\n\n');
  const text = Array.from({ length: 60 }, (_, index) => `Online sales rose ${index + 2}% in 2024.`).join('\n\n');
  const { claims } = await checkOffline(text, evidence);
  expect(claims.filter(({ status }) => status === 'verified')).toMatchObject([
    { text: 'Online sales rose 46% in 2024.' },
  ]);
});

describe('in a large table', () => {
  const rows = Array.from({ length: 20_000 }, (_, at) => {
    const day = new Date(1.6e12 + (at % 500) * 86_400_000).toISOString().slice(0, 10);
    return `Leeds,${day},${at % 40},${1000 + at}.25`;
  });
  const table = createSource(`city,date,vans,revenue_usd\n${rows.join('\n')}`, 't.csv');

  test("a row's common figure and its date are traced to that row", async () => {
    const { claims } = await checkOffline('On 2020-09-20, Leeds took $18,007.25 with 7 vans.', table);
    expect(claims[0].evidence.map(({ quote }) => quote)).toEqual(
      Array(3).fill('| Leeds | 2020-09-20 | 7 | 18007.25 |'),
    );
  });

  test('a figure and a date in another source are found, however often the table has their digits', async () => {
    const note = 'Filed 7 March 2031. Pay: $7,000,000.';
    expect(await listFindings('It cost $7 million, on 2031-03-07.', [table, note])).toEqual([]);
    expect(await listFindings('It cost $7 million, on 2031-03-07.', table)).toContain(
      '2031-03-07 is not in the evidence.',
    );
    expect((await checkOffline('It cost $7 million.', table)).coverage.verified).toBe(0);
  });

  test('two fields are not one figure', async () => {
    expect(
      await listFindings('It has 12,345 vans.', createSource('name,depots,vans\nPellam,12,345\n', 't.csv')),
    ).toHaveLength(1);
  });
});

describe('against a small source', () => {
  const PROSE = 'Acme, founded in 2000, had revenue of $48.2 million in 2023. Acme has 412 employees.';
  const TABLE = `| In millions | 2023 | 2022 |\n|-|-|-|\n| Revenue | $482 | $431 |
| Operating income | 61 | 55 |\n| Net income (loss) | (12) | 33 |`;

  test.each([
    ['Acme has 2023 employees.', PROSE],
    ['Acme has 2,000 employees.', PROSE],
    ['Acme had debt of $48.2 million in 2023.', PROSE],
    ['Globex had revenue of $48.2 million in 2023.', PROSE],
    ['Acme fired 412 employees.', PROSE],
    ['Acme is #12 in Europe.', PROSE],
    ['Revenue was RM84 million.', PROSE],
    ['Acme has `977` employees.', PROSE],
    ['Staff rose to\n977. That is a lot.', PROSE],
    [`${'>'.repeat(120)} Acme has 977 employees.`, PROSE],
    ['Revenue was $482 million, operating income was $61 million and the tax rate was 12.7%.', TABLE],
    ['Revenue was $482 million in 2023 and $431 million in 2022, and prices rose 11.8%.', TABLE],
    ['## 2022\n\nRevenue was $482 million.', TABLE],
    ['In 2022:\n\n- Revenue was $482 million.', TABLE],
    ['Net loss was $33 million in 2022.', TABLE],
    ['Net loss was (45) million in 2023.', TABLE],
    ['Revenue doubled in 2023.', TABLE],
  ])('%j does not pass', async (text, evidence) => {
    const { findings, coverage } = await checkOffline(text, evidence);
    expect(findings.length + coverage.unconfirmed).toBeGreaterThan(0);
  });

  test.each([
    'Revenue rose from $431 million in 2022 to $482 million.',
    'Compared with 2022, revenue rose to $482 million.',
    'Revenue was $431 million in 2022 and is now $482 million.',
    'Revenue was $482 million in 2023, up 11.8% from $431 million.',
    '## 2022\n\nRevenue was $431 million.',
    'Net loss was $12 million in 2023.',
  ])('%j is verified', async (text) => {
    expect(await checkOffline(text, TABLE)).toMatchObject({ findings: [], coverage: { verified: 1, unconfirmed: 0 } });
  });
});

test.each([
  ['It carried 1950 parcels.', 'It carried 1,950 parcels.', '1,950'],
  ['Der Umsatz betrug 48,2 Mio. €.', 'Der Umsatz betrug 48.200 TEUR.', '48.200 TEUR'],
  ['12 passed.', 'Tests: \x1b[32m12 passed\x1b[0m', '12'],
  ['Staff is 412.', '<div><span>Staff</span><span>412</span></div>', '412'],
  ['Acme has 412 staff.', 'Acme <!-- was 412 --> has 412 staff.', '412', 26],
  ['Sales fell 9%.', '| | Change |\n|-|-|\n| Sales | (9)% |', '(9)%'],
])('%j is located in %j', async (text, evidence, held, start = evidence.indexOf(held)) => {
  const { claims } = await checkOffline(text, evidence);
  expect(claims[0].evidence[0].location).toMatchObject({ start, end: start + held.length });
});

test("a segment's figure is not verified as the company's", async () => {
  const filler = Array.from({ length: 700 }, (_, index) => `Paragraph ${index} of the notes says nothing more.`).join(
    '\n\n',
  );
  const writeTable = (title, value) => `${title}\n\n| In millions | 2018 |\n|-|-|\n| Operating income | ${value} |`;
  const evidence = [writeTable('Health Care', '1,799'), filler, writeTable('Statement', '7,207'), filler].join('\n\n');
  const { claims } = await checkOffline(
    'Operating income was $1,799 million in 2018. Health Care operating income was $1,799 million in 2018.',
    evidence,
  );
  expect(claims.map(({ status }) => status)).toEqual(['unconfirmed', 'verified']);
});

test.each([
  'The 401(k) plan is small.',
  'See clause (m) of the plan for all of the other details.',
  'It has one million shares.',
])('%j above a table is no scale note', async (caption) => {
  const evidence = `${caption}\n\n| | 2023 |\n|-|-|\n| Tax benefit | $4,002 |`;
  expect((await checkOffline('The tax benefit was $4,002 in 2023.', evidence)).coverage.verified).toBe(1);
});
