import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { describeInBrowser, serve } from './console.ts';
import { storeLocatedClaims } from './located-claims.ts';

describeInBrowser('the claims view', () => {
  test('shows each kind of citation at its stored range', async () => {
    const { page, project } = await serve({});
    await storeLocatedClaims(project);
    const searchedQuotes: string[] = [];
    page.on('request', (request) => searchedQuotes.push(...new URL(request.url()).searchParams.getAll('quote')));
    const panel: Locator = page.find('region', 'Source of the claim');
    const openClaim = async (claimNumber: number, expectedText: RegExp): Promise<string[]> => {
      await page.visit(`runs/r/claims?claim=${claimNumber}`);
      await expect.poll(() => panel.innerText()).toMatch(expectedText);
      return panel.locator('mark').allInnerTexts();
    };

    expect(await openClaim(1, /in millions of dollars\s+2026\s+2025.*Net debt/s)).toEqual(['5.3', '4.1']);
    expect(await panel.innerText()).toMatch(/= 29%.*\$5\.3 million page 2, row "Operating profit", column "2026"/s);
    expect(await panel.locator('figure').count()).toBe(1);

    expect(await openClaim(2, /9% page 3.*Net debt/s)).toEqual(['9%']);
    expect(await panel.locator('blockquote').innerHTML()).toContain('risen by <mark>9%</mark>');

    expect(await openClaim(3, /Acme has 412 staff & a <script> tag\./)).toEqual(['412']);
    expect(await panel.innerText()).not.toContain('<b>');

    expect(await openClaim(4, /Unconfirmed.*No location names trucks.*key \/sites\/0\/vans.*"Leeds"/s)).toEqual(['37']);
    expect(searchedQuotes).toEqual([]);

    await openClaim(5, /Sales were/);
    expect(await panel.locator('blockquote').innerHTML()).toContain('$9.6 billion. Tax was <mark>9%.</mark>');
  });

  test("lists a verdict's exemptions in the step's panel", async () => {
    const { page, project } = await serve({});
    await storeLocatedClaims(project);
    await page.visit('runs/r/graph?step=write');
    const exemptions = page.locator('details', { hasText: '1 exemption' });
    await exemptions.locator('summary').click();
    await expect.poll(() => exemptions.innerText()).toMatch(/3\s+Setting\s+output:6\s+Retry <b>3<\/b> times\./);
  });
});
