import { expect, test } from 'vitest';
import { checkOffline, listFindings } from '../../../test/facts.ts';

test.each([
  '1. First\n2. Second\n\n## 3.1 Findings\n\n### 4. Risks',
  'See section 4.2, table 3 and steps 1-3 [12].',
  'In `retry(5000)` at src/app.ts:142, and on lines 200-215, the lock leaks.',
  '```js\nconst port = 8080;\n```',
  'Commit 3f9a2c1 fixed #4521 in v2.14.0, for B2B users of S3.',
  'Id 550e8400-e29b-41d4-a716-446655440000 is in Dockerfile:12.',
  '**1. SQL injection**\n\n## Issue 2: the page has no H1 tag\n\nThe 10-K follows ISO 8601.',
  'A better headline would be "Ship faster with less risk".',
  '## Recommendations\n\nDo these first:\n\n- Publish 20 posts',
  'One of the two-way streets is in the second half of town.',
  'There are 3 risks:\n\n- Debt\n- Churn\n- Rivals',
  'List 3 risks, and keep it under 200 words.',
  'Read the filings. For each file, report up to 3 bugs in 2-3 sentences.',
  'Flag any invoice over $10,000 from the last 5 years.',
  'Your answer must be no longer than 300 words.',
  'The so-called "big freeze" is over.',
  'The site has no "Terms and Conditions of Sale" page.',
])('what is no claim gets no finding: %j', async (text) => {
  expect(await listFindings(text, 'Nothing.')).toEqual([]);
});

test.each([
  [
    'html',
    '<h1>Results</h1>\n<style>p{width:80%}</style><table><tr><th>Item</th><th>$ million</th></tr>\n<tr><td>Revenue</td><td>48.2</td></tr>\n<tr><td>Profit</td><td>9.9</td></tr></table>',
    'doc:4',
  ],
  ['markdown', '| Item | $m |\n|---|---|\n| Revenue | 48.2 |\n| Profit | 9.9 |', 'doc:4'],
  ['csv', '\ufeffid;item;usd_m\r\n17;Revenue;48.2\r\n\r\n18;Profit;9.9\r\n', 'doc:4'],
  [
    'json',
    '{"items":[{"id":17,"item":"Revenue","usd":48200000},{"item":"Profit","usd":9.9,"confidence":0.8}]}',
    'doc /items/1',
  ],
  ['text', 'RESULTS\n\n1. Revenue was $48.2 million.\n2. Profit was 9.9.', 'doc:4'],
])('in %s, a wrong figure is found at its place', async (format, text, where) => {
  expect((await checkOffline(text, 'Revenue was $48.2 million.', format)).findings).toMatchObject([
    { where, message: '9.9 is not in the evidence.' },
  ]);
});

test.each(['<p>Use <code>f()</p><p>It has 840 vans.', '<table><tr><td>Vans<td>840</table>', '<P>It has &#56;40 vans.'])(
  'loose HTML hides no claim: %s',
  async (html) => {
    expect(await listFindings(html, 'Nothing.', 'html')).toEqual(['840 is not in the evidence.']);
  },
);
