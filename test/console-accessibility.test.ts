import axe from 'axe-core';
import { expect, test } from 'vitest';
import { describeInBrowser, serve } from './console.ts';
import { BRIEF } from './server.ts';

describeInBrowser('the console', () => {
  test('can be worked by keyboard', async () => {
    const { page, run, api } = await serve(BRIEF);
    await run('brief', 'r');
    const press = async (locator) => {
      await locator.waitFor();
      for (let tabs = 0; !(await locator.evaluate((one) => one === document.activeElement)); tabs++) {
        expect(tabs).toBeLessThan(60);
        await page.keyboard.press('Tab');
      }
      await page.keyboard.press('Enter');
    };
    await press(page.find('link', /^Waiting r /));
    await press(page.find('link', 'Claims'));
    await press(page.locator('mark[data-repaired]').first());
    await page.shows('It has no debt.');
    await press(page.find('link', 'Graph'));
    await press(page.find('button', /^Passed write/));
    await page.find('region', 'Step write').waitFor();
    await page.keyboard.press('Escape');
    await expect.poll(() => page.evaluate(() => document.activeElement.textContent)).toMatch(/^write/);
    await press(page.find('button', /^Waiting ok/));
    await press(page.find('button', 'Approve'));
    await page.getByRole('dialog').waitFor();
    await page.keyboard.press('Enter');
    await page.runIs('Passed');
    expect((await api.settle('r')).status).toBe('passed');
  });

  test.each([
    ['light on a desk', { colorScheme: 'light' }],
    ['dark on a phone', { colorScheme: 'dark', viewport: { width: 360, height: 740 } }],
  ])('has no fault that axe finds, and nothing wider than the screen: %s', async (_, options) => {
    const { page, run } = await serve(BRIEF, options);
    await run('brief', 'r');
    await page.evaluate(axe.source);
    const views = [
      'graph',
      'graph?step=write',
      'timeline?step=write&tab=repairs',
      'claims?claim=1',
      'artifacts',
      'cost',
      'log',
    ];
    const pages = ['runs', 'inbox?run=r&step=ok', 'workflows/brief', 'spend?ledger=scripted', 'schedules'];
    for (const path of [...pages, ...views.map((view) => `runs/r/${view}`)]) {
      await page.visit(path);
      const faults = await page.evaluate(async () => {
        const { violations } = await window.axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] });
        const wide = [document.documentElement, ...document.querySelectorAll('.scroller')].filter(
          (one) => one.scrollWidth > one.clientWidth,
        );
        return [
          ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          ...wide.map((one) => `too wide: ${one.className}`),
        ];
      });
      expect.soft(faults, path).toEqual([]);
    }
  });
});
