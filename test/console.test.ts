import { expect, test } from 'vitest';
import { describeInBrowser, openPage, register, serve } from './console.ts';
import { createProject, NO_JUDGES } from './project.ts';

describeInBrowser('the console', () => {
  test('starts the demo, shows it going, opens the repaired claim and its source, and approves a step', async () => {
    const project = createProject();
    const { child } = project.start(['serve', '--port', '0']);
    let printed = '';
    child.stdout.on('data', (chunk) => (printed += chunk));
    await expect.poll(() => printed).toMatch(/#token=\S+\n/);
    const page = await openPage(/http\S+#token=\S+/.exec(printed)[0]);

    await page.shows('No runs yet');
    expect(page.url()).not.toContain('token');
    await page.find('link', 'Start a run').first().click();
    await page.find('link', /^demo/).click();
    await page.getByLabel('signOff').check();
    await page.getByLabel('Name of the run').fill('first');
    await page.find('button', 'Start the run').click();
    for (const card of [/^Running /, /^Passed audit/, /^Waiting sign-off/])
      await page.find('button', card).first().waitFor();

    await page.find('link', 'Claims').click();
    await page.locator('mark[data-repaired]').click();
    const source = page.find('region', 'Source of the claim');
    await expect.poll(() => source.innerText()).toMatch(/Operating profit\W+5\.3/);
    expect(await source.locator('mark').allInnerTexts()).toContainEqual(expect.stringContaining('12.5'));
    expect(await source.innerText()).toMatch(/annual-report\.md.*\$21\.5 million is not in the evidence/s);

    await page.visit('runs/first/timeline?step=audit&tab=repairs');
    expect(await page.locator('del, ins').allInnerTexts()).toEqual(['21', '12']);
    await page.find('radio', 'Transcript').check();
    await page.locator('summary', { hasText: 'Edit' }).click();
    await page.shows('old_string');

    await page.find('link', /^Inbox/).click();
    await page.find('button', /sign-off/).click();
    await page.shows('Audit of Brindlewick Cold Chain');
    await page.decide('Approve', { Reason: 'Read it.' });
    await page.find('link', 'first').click();
    await page.runIs('Passed');
    expect((await project.status('first')).steps['sign-off'].decision).toMatchObject({
      action: 'approved',
      by: 'ada',
      reason: 'Read it.',
    });
  }, 180_000);

  test('makes its start form from the inputs, and says what the server refuses', async () => {
    const inputs = {
      name: {},
      size: { type: 'number', default: 2 },
      tags: { type: 'list', required: false },
      loud: { type: 'boolean', default: true },
      sure: { type: 'boolean' },
      years: { type: 'number', enum: [1, 3] },
      tone: { enum: ['dry', 'warm'], required: false },
    };
    const { page, api } = await serve(register({ inputs, steps: { a: { approval: '{{ inputs | json }}' } } }));
    await page.visit('workflows/flow');
    await page.getByLabel('name', { exact: true }).fill('Acme\nLtd');
    await page.getByLabel('tags').fill('["a"]');
    await page.getByLabel('loud').uncheck();
    await page.getByLabel('sure').selectOption('No');
    await page.getByLabel('years').selectOption('3');
    await page.getByLabel('size').fill('1,5');
    await page.find('button', 'Start the run').click();
    await page.shows('The input size must be of type number');
    await page.getByLabel('size').fill('1.5');
    await page.find('button', 'Start the run').click();
    await page.runIs('Waiting');
    const { items } = (await api.get('/inbox')).json;
    expect(items.map(({ reason }) => JSON.parse(reason))).toEqual([
      { name: 'Acme\nLtd', size: 1.5, tags: ['a'], loud: false, sure: false, years: 3, tone: null },
    ]);
  });

  test('filters runs, folds instances away, and draws only what is in view', async () => {
    const wide = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`s${at}`, { if: 'false', run: 'true' }]));
    const items = Array.from({ length: 150 }, (_, at) => at);
    const steps = { fan: { each: 'inputs.items', prompt: 'Go.' }, ...wide };
    const workflow = { inputs: { items: { type: 'list', default: items } }, gates: NO_JUDGES, steps };
    const { page, run } = await serve(register(workflow, { steps: { fan: 'Done.' } }));
    await run('flow', 'large');
    await run('flow', 'poor', { budget: 0.0001, inputs: { items: [1] } });
    const listed = () => page.locator('.virtual-list strong').allInnerTexts();
    await expect.poll(listed).toEqual(['poor', 'large']);
    await page.find('radio', 'Over budget').check();
    await expect.poll(listed).toEqual(['poor']);
    await page.getByLabel('Search runs').fill('larg');
    await page.shows('No run matches');
    await page.find('radio', 'All').check();
    await expect.poll(listed).toEqual(['large']);

    await page.find('link', /large/).click();
    await page.find('button', /^Passed fan 150 items/).waitFor();
    expect(await page.locator('.step-card').count()).toBeLessThan(30);
    await page.getByLabel('Find a step').fill('s399');
    await page.keyboard.press('Enter');
    await page.find('button', /^Skipped s399/).click({ timeout: 10_000 });
    await page.reload();
    await page.find('button', /^Skipped s399/).waitFor();
    await page.visit('runs/large/timeline');
    const total = () => page.locator('.virtual-list li').first().getAttribute('aria-setsize');
    await expect.poll(total).toBe('401');
    await page.find('button', 'Instances of fan').click();
    await expect.poll(total).toBe('551');
    expect(await page.locator('.virtual-list li').count()).toBeLessThan(30);
    await page.visit('runs/large/log');
    await page.find('button', 'Follow').click();
    await page.shows('passed after $');
  });
});
