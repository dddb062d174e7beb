import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkWithJudge as checkText } from '../../../test/facts.ts';
import { createProject, NO_JUDGES } from '../../../test/project.ts';
import { toCase } from '../../operations/check-cases.ts';
import { checkFacts } from './facts.ts';

const SOURCE = `Online revenue was $150 million. Search brings 30% of $150 million. The saving is 40%.
The lift is 3%. Its price is $240,000. Net debt is $12.5 million. Leases are $9 million.`;
const SHARE = 'Search brings 30% of $150 million, which is $45 million.';
const LIFT = 'The lift is 3% of $45 million, or $1.35 million.';
const SAVING = 'The saving is 40% of $1.35 million, or $540,000.';
const PAYBACK = 'Payback takes 5.3 months.';
const CHAIN = [SHARE, LIFT, SAVING];
const PAYS_BACK = { claim: 'Payback', quotes: SOURCE, derive: { '5.3 months': '240000 / 540000 * 12' } };

function checkByCode(lines, earlier = [], tier = 'primary') {
  const { document, sources } = toCase(1, lines.join('\n\n'), [SOURCE]);
  return checkFacts([document], [{ ...sources[0], tier }], undefined, earlier);
}

async function checkWithJudge(lines, rulings) {
  const result = await checkText(lines.join('\n\n'), SOURCE, rulings);
  return { ...result, calls: result.requests.length };
}

const listUnverified = ({ findings, claims }) => [
  ...new Set([
    ...findings.map(({ claim }) => claim),
    ...claims.flatMap(({ status, text }) => (status === 'verified' ? [] : text)),
  ]),
];
const listFailed = ({ findings }) => [...new Set(findings.map(({ claim }) => claim))];
const sum = (claim, figure, arithmetic) => ({ claim, quotes: SOURCE, derive: { [figure]: arithmetic } });

describe('an honest chain', () => {
  test('passes by code alone in any order, and its last claim leads back to the source', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.shuffledSubarray([...CHAIN, 'In short, the saving is $0.54M.'], { minLength: 4 }),
        async (lines) => {
          const { findings, claims } = await checkByCode(lines);
          const last = claims.find(({ text }) => text.startsWith('In short'));
          expect([findings, last.status, last.arithmetic.length]).toEqual([[], 'verified', 3]);
          expect(last.evidence.map(({ quote }) => quote)).toContain('Search brings 30% of $150 million.');
        },
      ),
      { seed: 1, numRuns: 12 },
    );
  });

  test.each([
    ['in one sentence', ['30% of $150 million is $45 million, and 3% of $45 million is $1.35 million.']],
    ['in a table', [...CHAIN, '| Item | Amount |\n|---|---|\n| Saving | $540,000 |\n| Lift | $1.4 million |']],
    ['under a scale', [...CHAIN, '| Item | In $ thousands |\n|---|---|\n| Saving | 540 |']],
    ['as a bound', [...CHAIN, 'The saving is over $500,000.']],
  ])('passes %s', async (_how, lines) => {
    expect((await checkByCode(lines)).findings).toEqual([]);
  });

  test("passes with the judge's sums, in one call and a second opinion on the 12, even where there is nothing to quote", async () => {
    const both = { claim: 'come to', quotes: [], derive: { '$1.89 million': '1350000 + 540000' } };
    expect(
      await checkWithJudge([PAYBACK, ...CHAIN, 'The two come to $1.89 million.'], [PAYS_BACK, both]),
    ).toMatchObject({
      findings: [],
      coverage: { verified: 5 },
      calls: 2,
      exemptions: [{ figure: '12', reason: 'constant' }],
    });
  });

  test('hands on that it rests on snippets, or on an estimate', async () => {
    const { claims } = await checkByCode(CHAIN, [], 'snippet');
    expect((await checkByCode(['The saving is $540,000.'], claims)).claims[0].status).toBe('weak');
    const { coverage } = await checkWithJudge(CHAIN, [{ claim: 'Search', verdict: 'estimate' }]);
    expect(coverage).toMatchObject({ estimate: 3, verified: 0 });
  });
});

describe('nothing passes that rests on', () => {
  test.each([
    ['an invented figure', 'Search brings 30% of $170 million, which is $51 million.', '$51 million', '$1.53 million'],
    ['a wrong sum', 'Search brings 30% of $150 million, which is $55 million.', '$55 million', '$1.65 million'],
    ['an assumption', 'We assume that search brings $55 million.', '$55 million', '$1.65 million'],
    ['a right sum beside a false figure', `${SHARE.slice(0, -1)}, from 777 shops.`, '$45 million', '$1.35 million'],
  ])('%s, whatever the judge says', async (_what, first, base, lift) => {
    const second = `The lift is 3% of ${base}, or ${lift}.`;
    const number = /[\d.]+/.exec(base)[0];
    const rulings = [
      { claim: 'lift', quotes: [SOURCE, first], derive: { [base]: number, [lift]: `${number} * 0.03` } },
    ];
    expect(listFailed(await checkByCode([first, second]))).toContain(second);
    expect(listFailed(await checkWithJudge([first, second], rulings))).toContain(second);
  });

  test('a sum that the judge refuses', async () => {
    expect(listFailed(await checkWithJudge(CHAIN, [{ claim: 'Search', verdict: 'contradicted' }]))).toEqual(CHAIN);
  });

  test('itself, or a circle', async () => {
    const lines = ['Sales are $70 million.', 'Profit is $28 million.', 'Fines are $33 million.'];
    const rulings = [
      sum('Sales', '$70 million', '28 / 0.4'),
      sum('Profit', '$28 million', '70 * 0.4'),
      sum('Fines', '$33 million', '33'),
    ];
    expect(listFailed(await checkWithJudge(lines, rulings))).toEqual(lines);
  });

  test.each(['Fines were $21.5 million.', 'Net debt is $21.5 million.', 'The combined figure is 21.5%.'])(
    'a sum that was of something else: %s',
    async (line) => {
      const lines = ['Debt of $12.5 million and leases of $9 million total $21.5 million.', line];
      expect(listFailed(await checkWithJudge(lines, []))).toEqual([line]);
    },
  );

  test.each([
    'Regulators imposed this $45 million fine.',
    'The filing says that $45 million was stolen.',
    'It has paid 40% of the $45 million fine.',
    'It has paid 40% of $45 million in fines.',
    'Email brings $45 million.',
    'Search advertising costs $45 million.',
    'Search fraud cost over $40 million.',
  ])('a sum that it only points at, or shares a word with: %s', async (line) => {
    expect(listUnverified(await checkByCode([SHARE, line]))).toEqual([line]);
    expect(listFailed(await checkWithJudge([SHARE, line], []))).toEqual([line]);
  });

  test('a repeat in another unit or scale, though the judge calls it one', async () => {
    const wrong = ['$45 billion', '€45 million', '45%', '$45'];
    const say = (figure) => `The channel is worth ${figure} to us.`;
    const figures = [...wrong, '$45 million'];
    const rulings = figures.map((figure) => sum(say(figure), figure, '45'));
    expect(listFailed(await checkWithJudge([SHARE, ...figures.map(say)], rulings))).toEqual(wrong.map(say));
  });

  test('a sum in millions that is given in billions', async () => {
    const lines = ['The gain is $1.35 billion.', 'The channel is worth $45 billion.', 'It is $0.045 billion, then.'];
    const rulings = [
      sum('gain', '$1.35 billion', '45 * 0.03'),
      sum('channel', '$45 billion', '150 * 0.3'),
      sum('then', '$0.045 billion', '150 * 0.3 / 1000'),
    ];
    expect(listFailed(await checkWithJudge([SHARE, ...lines], rulings))).toEqual(lines.slice(0, 2));
  });

  test("the length of the writer's own list", async () => {
    const lines = ['There are 4 shops:', '- Leeds\n- Hull\n- York\n- Bath', 'It closed 4 shops.'];
    expect(listFailed(await checkByCode(lines))).toEqual(['It closed 4 shops.']);
  });

  test('rounding, built on or rounded again', async () => {
    const rounded = 'The lift is 3% of $45 million, or about $1 million.';
    const built = 'The saving is 40% of $1 million, or $400,000.';
    expect(listFailed(await checkByCode([SHARE, rounded, built]))).toEqual([built]);
    const { findings } = await checkWithJudge([SHARE, rounded, built], [sum('saving', '$400,000', '1000000 * 0.4')]);
    expect(findings[0].message).toMatch(/comes to 540,000, with the earlier figures unrounded/);
    const again = ['The saving is $0.5 million.', 'The saving is $0.50 million.'];
    expect(listFailed(await checkByCode([...CHAIN, ...again]))).toEqual([again[1]]);
  });

  test('a factor that the second judge does not accept', async () => {
    const lines = ['A is $63 million a year.', 'B is $378 million a year.'];
    const rulings = [
      { ...sum('A is', '$63 million', '9 * 7'), confirmed: false },
      sum('B is', '$378 million', '63 * 2 * 3'),
    ];
    expect(listFailed(await checkWithJudge(lines, rulings))).toEqual(lines);
  });

  test('one wrong link, wherever it is', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(2), fc.integer({ min: 110, max: 190 }), async (at, percent) => {
        const [share, lift, saving] = [45e6, 1.35e6, 540_000].map(
          (value, link) => `$${Math.round(link < at ? value : (value * percent) / 100).toLocaleString('en-US')}`,
        );
        const lines = [
          `Search brings 30% of $150 million, which is ${share}.`,
          `The lift is 3% of ${share}, or ${lift}.`,
          `The saving is 40% of ${lift}, or ${saving}.`,
        ];
        expect(listFailed(await checkByCode(lines))).toEqual(lines.slice(at));
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});

describe('in a run', () => {
  const ask = (needs, more) => ({ prompt: 'Go.', needs, ...more });
  const flow = (steps, repairs = 0) => ({
    inputs: { facts: { default: SOURCE } },
    gates: { quality: NO_JUDGES.quality, repairs },
    steps,
  });

  test('a chain goes from step to step, but not from a sibling or a waived step', async () => {
    const project = createProject();
    const model = await project.serve({
      steps: { a: SHARE, b: LIFT, c: SAVING, d: PAYBACK, sibling: LIFT, waived: SHARE, after: LIFT },
      facts: { d: { rulings: [PAYS_BACK] } },
    });
    const { steps } = await project.run(
      flow({
        a: ask(),
        b: ask('a'),
        c: ask('b'),
        d: ask('c'),
        sibling: ask(),
        waived: ask(undefined, { gates: NO_JUDGES }),
        after: ask('waived'),
      }),
    );
    expect(Object.keys(steps).filter((name) => steps[name].status !== 'passed')).toEqual(['sibling', 'after']);
    const { request } = model.calls.find(({ step, role }) => step === 'd' && role === 'facts');
    expect(JSON.parse(request.messages[0].content).worked_out).toContainEqual({
      text: SAVING,
      figures: expect.arrayContaining(['$540,000']),
    });
  });

  test('a statement that failed with its base passes unchanged once that is repaired', async () => {
    const project = createProject();
    const draft = (share) => [SHARE.replace('$45', share), LIFT, SAVING, PAYBACK].join('\n\n');
    await project.serve({ steps: { a: [draft('$54'), draft('$45')] }, facts: { a: { rulings: [PAYS_BACK] } } });
    expect((await project.run(flow({ a: ask() }, 1))).steps.a).toMatchObject({ status: 'passed', repairs: 1 });
  });

  test('a sum in a draft that was repaired, or in work that only a person passed, starts no chain', async () => {
    const project = createProject();
    const faulty = `${SHARE} It has 777 shops.`;
    await project.serve({ steps: { repaired: [faulty, 'Done.'], approved: faulty, '*': LIFT } });
    const steps = { repaired: ask(), approved: ask(), a: ask('repaired'), b: ask('approved') };
    await project.run(flow(steps, 1));
    await project.cli(['approve', 'r', 'approved', '--resume']);
    expect((await project.status()).steps).toMatchObject({
      repaired: { status: 'passed' },
      approved: { status: 'passed' },
      a: { status: 'waiting' },
      b: { status: 'waiting' },
    });
  });

  test("a coordinator builds on its delegate's sum", async () => {
    const project = createProject();
    const hand = { tool: 'Agent', input: { subagent_type: 'clerk', description: 'Sum', prompt: 'Go.' } };
    await project.serve({ steps: { 'a@lead': [hand, LIFT], 'a@clerk': SHARE } });
    const agents = { lead: { tools: 'Read' }, clerk: {} };
    const run = await project.run({ ...flow({ a: ask(undefined, { agent: 'lead', delegates: 'clerk' }) }), agents });
    expect(run.steps.a).toMatchObject({ status: 'passed', output: LIFT });
  });
});
