import { expect, test } from 'vitest';
import { revokeToken } from '../src/operations/tokens.ts';
import { describeInBrowser, serve } from './console.ts';
import { ATTACK, BRIEF } from './server.ts';

describeInBrowser('the console', () => {
  test('shows markup from a model or a file as text, even with no content policy', async () => {
    const { page, run } = await serve(BRIEF, { bypassCSP: true });
    await run('brief', 'r', { inputs: { company: ATTACK } });
    const staysText = async () => {
      await page.shows(ATTACK);
      expect(
        await page.locator('body :is(script, img:not([src="icon.svg"]), iframe, a[href^=javascript])').count(),
      ).toBe(0);
    };
    const step = (tab) => `runs/r/graph?step=write&tab=${tab}`;
    for (const path of [
      'runs/r/claims',
      ...['overview', 'transcript', 'repairs'].map(step),
      'runs/r/log?detail=all',
      'inbox?run=r&step=ok',
    ]) {
      await page.visit(path);
      await staysText();
    }
    await page.visit('runs/r/artifacts');
    expect(await page.save('Download é x.html')).toEqual({ name: 'é x.html', text: ATTACK });
    await page.find('button', 'é x.html').click();
    await staysText();
    await page.keyboard.press('Escape');
    await page.find('button', 'Report').click();
    expect(await page.save('HTML')).toMatchObject({ name: 'r.html', text: expect.stringContaining('&lt;script&gt;') });
    expect(page.context().pages()).toHaveLength(1);
  });

  test('offers only what the token allows, and signs out when it is revoked', async () => {
    const { page, run, server, api, made } = await serve(BRIEF, { scopes: ['read'] });
    await run('brief', 'r');
    await page.visit('runs/r/graph?step=ok');
    await page.shows('Deciding needs the approve scope');
    expect(await page.find('button', /^(Approve|Reject|Cancel)$/).count()).toBe(0);
    await page.visit('workflows/brief');
    expect(await page.find('button', 'Start the run').isDisabled()).toBe(true);
    await page.visit('runs/nothing');
    await page.shows('There is no run named nothing.');

    await page.visit('runs/r');
    await page.context().setOffline(true);
    await page.shows('The server cannot be reached');
    await page.runIs('Waiting');
    await page.context().setOffline(false);
    await revokeToken(server.backend, made.id, undefined);
    await page.shows('unknown, expired or revoked');
    await page.getByLabel('Token or sign-in link').fill(api.made.token);
    await page.keyboard.press('Enter');
    await page.find('button', 'Cancel').waitFor();
    await page.find('button', 'Sign out').click();
    await page.goto(`${server.url}/#token=${api.made.token}`);
    await page.find('link', 'Start a run').waitFor();
    expect(page.url()).not.toContain('token');
    await page.find('button', 'Sign out').click();
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('gw_');
  });
});
