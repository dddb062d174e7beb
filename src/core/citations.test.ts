import { expect, test } from 'vitest';
import { formatAddress, groupCitations } from './citations.ts';
import type { Citation } from './run.ts';

const SENTENCE: Citation = { origin: { label: 'a.pdf' }, tier: 'primary', hash: 'h', quote: 'Debt was 12.' };

test('formatAddress omits the parts that a location lacks', () => {
  expect(formatAddress({ page: 3, cell: { row: '', column: '2026' } })).toBe('page 3, column "2026"');
  expect(formatAddress({ path: '/staff/0' })).toBe('key /staff/0');
  expect(formatAddress(undefined)).toBe('');
});

test('groupCitations keeps equal quotes from different texts or pages apart', () => {
  const onPage = (page: number): Citation => ({ ...SENTENCE, location: { start: 0, end: 12, page } });
  expect(groupCitations([onPage(1), onPage(2), { ...onPage(1), hash: 'other' }, onPage(1)])).toHaveLength(3);
});

test('groupCitations prefers the range of a figure to that of its sentence, and lists the figure once', () => {
  const figure = { ...SENTENCE, location: { start: 9, end: 11 }, highlight: { start: 9, end: 11 }, figure: '12' };
  const [group] = groupCitations([{ ...SENTENCE, location: { start: 0, end: 12 } }, figure, figure]);
  expect(group.locations).not.toContainEqual({ start: 0, end: 12 });
  expect(group.references).toEqual([{ figure: '12', address: '' }]);
});
