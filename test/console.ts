import { readFileSync } from 'node:fs';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest';
import { CHROMIUM, launchBrowser } from './browser.mjs';
import { createProject } from './project.ts';
import { startServer } from './server.ts';

if (!CHROMIUM && process.env.CI) throw new Error('There is no Chromium.');

let browser: Browser;

/** Fails the test if the page throws, opens a dialog, breaks its content policy or asks another server for anything. */
export async function openPage(link, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(45_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  page.on('request', (sent) => new URL(sent.url()).origin !== new URL(link).origin && faults.push(sent.url()));
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(page.url(), await page.locator('body').ariaSnapshot());
    await page.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  await page.getByRole('navigation').waitFor();
  const find = (role, name, within = page) => within.getByRole(role, { name, exact: typeof name === 'string' });
  return Object.assign(page, {
    find,
    async visit(path) {
      await page.goto(`${new URL(link).origin}/#/${path}`);
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      await page.waitForFunction(() => !document.querySelector('.skeleton, .split > .pane:empty'));
    },
    shows: (text) => expect.poll(() => page.locator('body').innerText()).toContain(text),
    runIs: (status) => expect.poll(() => find('status', 'Status of the run').innerText()).toBe(status),
    /** Presses a button, fills in the dialog that it opens, and sends that. */
    async decide(button, fields = {}) {
      await find('button', button).click();
      const dialog = page.getByRole('dialog');
      for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
      await dialog.locator('[type=submit]').click();
      await dialog.waitFor({ state: 'detached' });
    },
    async save(button) {
      const [download] = await Promise.all([page.waitForEvent('download'), find('button', button).click()]);
      return { name: download.suggestedFilename(), text: readFileSync(await download.path(), 'utf8') };
    },
  });
}

export async function serve(files, { scopes, ...options } = {}) {
  const project = createProject(files);
  const server = await startServer(project);
  const api = await server.signIn('default');
  const { made } = scopes ? await server.signIn('default', scopes) : api;
  const page = await openPage(`${server.url}/#token=${made.token}`, options);
  const run = async (workflow, id, more = {}) => {
    expect((await api.post('/runs', { workflow, id, ...more })).status).toBe(201);
    return api.settle(id);
  };
  return { project, server, api, page, run, made };
}

export const register = (workflow, script = { steps: {} }) => ({
  'gatework.yaml': { workflows: { flow: { file: 'flow.yaml', script: 'script.yaml' } } },
  'flow.yaml': workflow,
  'script.yaml': script,
});

/** Tests that share one browser, and are skipped where there is none. */
export function describeInBrowser(name, declareTests) {
  describe.skipIf(!CHROMIUM)(name, () => {
    beforeAll(async () => {
      browser = await launchBrowser();
    }, 60_000);
    afterAll(() => browser?.close());
    declareTests();
  });
}
