import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { storeLocatedClaims } from '../../../test/located-claims.ts';
import { createProject } from '../../../test/project.ts';
import { writeReport } from './report.ts';

test.each([
  ['html', 'mark'],
  ['markdown', 'strong'],
] as const)('the %s report shows arithmetic, stored ranges, addresses and exemptions', async (format, tag) => {
  const project = createProject();
  await storeLocatedClaims(project);
  const report = await project.withBackend((backend) => writeReport(project.host, backend, 'r', format));
  const page = (format === 'html' ? report : new MarkdownIt({ html: true }).render(report)).replaceAll('&quot;', '"');

  const expectedInOrder = [
    '($5.3 million − $4.1 million) / $4.1 million × 100 = 29%',
    `Operating profit | <${tag}>5.3</${tag}> | <${tag}>4.1</${tag}>`,
    '$5.3 million at page 2, row "Operating profit", column "2026"',
    '4.1 at page 2, row "Operating profit", column "2025"',
    `Prices have risen by <${tag}>9%</${tag}> since 2025.`,
    `Acme has <${tag}>412</${tag}> staff &amp; a &lt;script&gt; tag.`,
    '37 is unconfirmed. No location names trucks.',
    `vans:<${tag}>37</${tag}>`,
    '37 at key /sites/0/vans',
    '<td>setting</td>',
    '<td>Retry &lt;b&gt;3&lt;/b&gt; times.</td>',
  ];
  const found = expectedInOrder.filter((text) => page.includes(text));
  expect(found.toSorted((a, b) => page.indexOf(a) - page.indexOf(b))).toEqual(expectedInOrder);
  expect(page.match(/Operating profit \|/g)).toHaveLength(1);
});
