import { expect, test } from 'vitest';
import { describeInBrowser, register, serve } from './console.ts';
import { NO_JUDGES } from './project.ts';

describeInBrowser('a person at the console', () => {
  test('raises a cap, pauses, resumes and cancels', async () => {
    const steps = {
      a: { prompt: 'Go.' },
      b: { needs: 'a', run: 'until [ -e "$GO" ]; do sleep 0.1; done', env: { GO: '{{ inputs.go }}' } },
      c: { needs: 'b', run: 'sleep 600' },
    };
    const { project, page, run, api } = await serve(
      register({ inputs: { go: {} }, gates: NO_JUDGES, steps }, { steps: { a: 'Done.' } }),
    );
    await run('flow', 'r', { budget: 0.0001, inputs: { go: project.path('go') } });
    await page.visit('runs/r');
    await page.shows('would not fit under the run’s cap');
    expect(await page.find('button', 'Raise the cap').getAttribute('class')).toContain('primary');
    await page.decide('Raise the cap', { 'New cap in dollars': '2' });
    await page.find('button', /^Running b/).waitFor();
    await page.find('button', 'Pause').click();
    await page.runIs('Paused');
    project.write({ go: '' });
    await page.find('button', /^Passed b/).waitFor();
    await page.find('button', 'Resume').click();
    await page.find('button', /^Running c/).waitFor();
    await page.decide('Cancel');
    await page.runIs('Cancelled');
    expect((await api.get('/runs/r')).json).toMatchObject({ status: 'cancelled', budgetUsd: 2 });
  });

  test("raises the cap of all of a step's items, and that of a nested workflow from its part", async () => {
    const steps = {
      a: { each: [1, 2], prompt: 'Go.', budget: 0.0001 },
      b: { needs: 'a', workflow: 'inner.yaml', budget: 0.0001 },
    };
    const { page, run, project } = await serve({
      ...register({ gates: NO_JUDGES, steps }, { steps: { '*': 'Done.' } }),
      'inner.yaml': { gates: NO_JUDGES, steps: { c: { prompt: 'Go.' } } },
    });
    await run('flow', 'r');
    await page.visit('runs/r/timeline?step=a[0]');
    await page.find('button', 'Raise the step’s cap').click();
    const send = (cap) =>
      page
        .getByLabel('New cap in dollars')
        .fill(cap)
        .then(() => page.keyboard.press('Enter'));
    await page.getByLabel('For every item of a').check();
    await send('0.0001');
    await page.shows('give more than $0.0001');
    await send('1');
    await page.shows('The next call of b--c');
    expect(await page.find('button', 'Raise the cap').getAttribute('class')).not.toContain('primary');
    await page.find('link', 'Open the step').click();
    await page.decide('Raise the step’s cap', { 'New cap in dollars': '2' });
    expect((await project.status()).steps).toMatchObject({ 'a[1]': { budgetUsd: 1 }, b: { budgetUsd: 2 } });
  });

  test('settles waiting steps in each way', async () => {
    const wrong = { prompt: 'Revenue was $48.2 million.', gates: { repairs: 0 } };
    const steps = {
      edited: wrong,
      told: wrong,
      sent: wrong,
      refused: wrong,
      write: { run: 'printf "one\\r\\n" > a.txt; echo two > b.txt; echo three > c.txt' },
      ok: { needs: 'write', approval: 'Fine?' },
    };
    const script = { steps: { '*': ['Revenue was $84 million.', 'Revenue was $48.2 million.'] } };
    const { page, run, api } = await serve(register({ steps }, script));
    await run('flow', 'r');
    const open = (step) => page.visit(`inbox?run=r&step=${step}`);
    await open('edited');
    await page.shows('$84 million is not in the evidence');
    await page.decide('Edit and approve', { Output: 'Unknown.' });
    await open('told');
    await page.decide('Tell', { Message: 'Look again.' });
    await open('sent');
    await page.decide('Send back', { 'What should change': 'The figure.' });
    await open('refused');
    await page.decide('Reject', { Reason: 'No good.' });
    await open('ok');
    await page.find('button', 'Edit and approve').click();
    await page.find('radio', 'Edit', page.find('radiogroup', /a\.txt/)).check();
    await page.getByLabel('Text of a.txt').fill('uno\n');
    await page.find('radio', 'Leave out', page.find('radiogroup', /b\.txt/)).check();
    await page.find('button', 'Approve', page.getByRole('dialog')).click();
    await page.shows('ok is now passed');

    expect((await api.settle('r')).steps).toMatchObject({
      edited: { output: 'Unknown.', decision: { replaced: ['output'] } },
      told: { output: 'Revenue was $48.2 million.' },
      sent: { output: 'Revenue was $48.2 million.' },
      refused: { status: 'failed', decision: { reason: 'No good.' } },
      ok: { output: 'approved', decision: { replaced: ['a.txt', 'b.txt'] } },
    });
    expect((await api.get('/runs/r/artifacts/content?path=a.txt')).text).toBe('uno\r\n');
    await page.visit('inbox');
    await page.shows('Nothing is waiting for you');
  });

  test('does not approve what has changed since it was shown', async () => {
    const steps = { write: { run: 'od -An -N8 -tx8 /dev/urandom' }, ok: { needs: 'write', approval: 'Fine?' } };
    const { page, run, api } = await serve(register({ steps }));
    await run('flow', 'r');
    await page.route('**/events?*', (route) => route.fulfill({ status: 204 }));
    await page.visit('inbox?run=r&step=ok');
    await page.find('button', 'Approve').click();
    await api.post('/runs/r/steps/ok/reject', { retry: 'write' });
    await api.settle('r');
    await page.find('button', 'Approve', page.getByRole('dialog')).click();
    await page.shows('is not what you saw');
    expect((await api.settle('r')).status).toBe('waiting');
  });
});
