import { expect, test } from 'vitest';
import { checkOffline, createSource } from '../../../test/facts.ts';

async function getStatus(claim, source) {
  const { findings, claims } = await checkOffline(claim, source);
  return findings.length > 0 ? 'failed' : claims[0].status;
}

const createTable = (note) =>
  `${note}\n\n| | 2024 | 2023 |\n|---|---|---|\n| Revenue | 482 | 410 |\n| Cost of sales | 301 | 280 |`;
const createCsv = (text) => createSource(text, 'prices.csv');

test.for([
  [
    'the period of a comparison',
    'Revenue was $48 million, up from $41 million in 2023.',
    'Revenue was $41 million in 2023.',
    'Revenue was $48 million in 2023.',
  ],
  [
    'the period where a change starts',
    'Revenue grew from $41 million in 2023 to $48 million.',
    'Revenue was $48 million.',
    'Revenue was $48 million in 2023.',
  ],
  [
    'a period with no figure',
    'Revenue rose 5% from 2023.',
    'Revenue rose 5% compared to 2023.',
    'Revenue rose 5% in 2023.',
  ],
  [
    'the subject of a part',
    'Acme has 815 stores, including 105 in Canada.',
    'Acme has 815 stores.',
    'Acme has 815 stores in Canada.',
  ],
  [
    'a change as a level',
    'Revenue rose by $5 million in 2024.',
    'Revenue increased by $5 million in 2024.',
    'Revenue was $5 million in 2024.',
  ],
  ['a level as a change', 'Churn fell from 8% to 5%.', 'Churn fell to 5%.', 'Churn fell by 5%.'],
  [
    'points as a percentage',
    'The margin rose 3 percentage points.',
    'The margin rose by 3 percentage points.',
    'The margin rose 3%.',
  ],
  [
    'a forecast as a result',
    'Revenue is expected to be $60 million in 2025.',
    'Revenue will be $60 million in 2025.',
    'Revenue was $60 million in 2025.',
  ],
  [
    'a bound as a value',
    'The trial enrolled more than 400 patients.',
    'The trial enrolled over 400 patients.',
    'The trial enrolled 400 patients.',
  ],
  [
    'a direction in prose',
    'Revenue rose to $48.2 million.',
    'Revenue grew to $48.2 million.',
    'Revenue fell to $48.2 million.',
  ],
  [
    'a direction in a row',
    createTable('($ million)'),
    'Revenue rose to $482 million in 2024.',
    'Revenue fell to $482 million in 2024.',
  ],
  [
    'a negation',
    createTable('($ million)'),
    'Revenue was $482 million in 2024.',
    'Revenue was not $482 million in 2024.',
  ],
])('the same value is not verified with another meaning: %s', async ([, source, honest, wrong]) => {
  expect(await getStatus(honest, source)).toBe('verified');
  expect(await getStatus(wrong, source)).not.toBe('verified');
});

test('a figure for a part gets no finding from the total beside it', async () => {
  expect(await getStatus('Acme has 105 stores in Canada.', 'Acme has 815 stores, including 105 in Canada.')).not.toBe(
    'failed',
  );
});

test('a sentence on something narrower does not compete with a labelled cell', async () => {
  const source = `| ($ million) | 52 Weeks Ended 2021 |\n|---|---|\n| Revenue | |\n| Membership fees | 3,877 |\n\nDeferred membership fees were $2,042 million in 2021.`;
  expect(await getStatus('Membership fees were $3,877 million in 2021.', source)).toBe('verified');
  expect(await getStatus('Membership fees were $2,042 million in 2021.', source)).not.toBe('verified');
});

test.for(['(in millions of euros)', '(€ million)', 'EUR m', 'Amounts in € millions'])(
  'the note %s sets the currency of cells and of their changes',
  async (note) => {
    const table = createTable(note);
    expect(await getStatus('Revenue was €482 million in 2024.', table)).toBe('verified');
    expect(await getStatus('Revenue rose by €72 million in 2024.', table)).toBe('verified');
    expect(await getStatus('Revenue was $482 million in 2024.', table)).toBe('failed');
    expect(await getStatus('Revenue rose by $72 million in 2024.', table)).toBe('failed');
  },
);

test('an amount in a caption sets no currency', async () => {
  const table = createTable('We issued €5 million of notes and 3 million euros of bonds (in millions):');
  expect(await getStatus('Revenue was $482 million in 2024.', table)).toBe('verified');
});

test.for([
  ['Product;Price\r\nDiesel;1,659\r\nPetrol;2,789\r\n', '1.659', '1659'],
  ['Product\tPrice\nDiesel\t1,659\nPetrol\t0,789\n', '1.659', '1659'],
  ['Product;Price\nDiesel;1,659\nPetrol;2,789.50\n', '1659', '1.659'],
  ['Product,Price\nDiesel,"1,659"\nPetrol,"2,789"\n', '1659', '1.659'],
])('the delimiter and the other numbers decide the decimal mark of %j', async ([text, honest, wrong]) => {
  expect(await getStatus(`The diesel price was ${honest}.`, createCsv(text))).toBe('verified');
  expect(await getStatus(`The diesel price was ${wrong}.`, createCsv(text))).not.toBe('verified');
});

test.for([
  'Gross profit was RESULT ($482M - $301M) in 2024.',
  'Gross profit was RESULT (revenue of $482M minus cost of sales of $301M) in 2024.',
  'Revenue minus cost of sales was RESULT in 2024.',
])('working gives its result and no other: %s', async (claim) => {
  const table = createTable('($ million)');
  expect(await getStatus(claim.replace('RESULT', '$$181M'), table)).not.toBe('failed');
  expect(await getStatus(claim.replace('RESULT', '$$191M'), table)).toBe('failed');
});
