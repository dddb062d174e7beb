import { expect, test } from 'vitest';
import { type Claim, measureCoverage, type Verdict } from '../core/run.ts';
import { buildCheckResult, type CheckResult } from '../operations/check-result.ts';
import { formatBatchLine, formatCheckResult, getExitCode } from './check-output.ts';

const SOURCE = { origin: { label: 'filing.pdf' }, tier: 'primary', hash: 'h' } as const;
const CLAIM: Claim = {
  where: 'a.md:3',
  text: 'Churn was 9% in 2026.',
  status: 'unconfirmed',
  unconfirmed: [{ figure: '9%', reason: 'No location names churn.' }],
  evidence: [
    {
      ...SOURCE,
      quote: 'Tax |\n9%\x1b[2J',
      figure: '9%',
      location: { start: 0, end: 2, page: 4, cell: { row: 'Tax', column: '2026' } },
    },
    { ...SOURCE, quote: 'Fiscal 2026', figure: '2026' },
  ],
};

function buildResult(claims: Claim[], overrides: Partial<Verdict> = {}): CheckResult {
  return buildCheckResult('a.md', { findings: [], claims, coverage: measureCoverage(claims), ...overrides }, false);
}

test('a result passes only with no finding and no unconfirmed claim', () => {
  expect([
    buildResult([{ ...CLAIM, status: 'unchecked' }]),
    buildResult([CLAIM]),
    buildResult([CLAIM], { findings: [{ message: 'Wrong.' }] }),
  ]).toMatchObject([
    { status: 'passed', passed: true },
    { status: 'unconfirmed', passed: false },
    { status: 'failed', passed: false },
  ]);
});

test.each([
  [['passed'], 0],
  [['unconfirmed', 'passed'], 4],
  [['failed', 'unconfirmed', 'passed'], 1],
])('the statuses %j exit with %i', (statuses, exitCode) => {
  expect(getExitCode(new Set(statuses))).toBe(exitCode);
});

test('a batch line omits the claims but lists the unconfirmed figures', () => {
  const line = JSON.parse(formatBatchLine(buildResult([CLAIM])));
  expect(line).not.toHaveProperty('claims');
  expect(line).toMatchObject({
    coverage: { unconfirmed: 1 },
    unconfirmed: [{ where: 'a.md:3', claim: CLAIM.text, figure: '9%', reason: 'No location names churn.' }],
  });
});

test('the terminal output lists unconfirmed figures with their occurrences, and exemptions', () => {
  const exemptions = [{ where: 'a.md:5', claim: 'Multiply by 100.', figure: '100', reason: 'constant' as const }];
  expect(formatCheckResult(buildResult([CLAIM], { exemptions })).split('\n')).toEqual([
    'a.md:3: 9% is unconfirmed. No location names churn.',
    '  Claim: Churn was 9% in 2026.',
    '  Occurs in: filing.pdf, page 4, row "Tax", column "2026": "Tax | 9%\ufffd[2J"',
    '',
    'a.md:5: 100 is exempt (constant).',
    '',
    '? a.md has no finding, but 1 unconfirmed figure. Claims: 1 unconfirmed.',
    '',
  ]);
});
