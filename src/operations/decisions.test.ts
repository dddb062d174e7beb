import { rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject, NO_JUDGES, withAgent } from '../../test/project.ts';
import { listTurns, write } from '../../test/replies.ts';
import { approveStep } from './approve-step.ts';
import { rejectStep } from './reject-step.ts';
import { tellStep } from './tell-step.ts';

const tell = (host, backend, { id, step, text }) => tellStep(host, backend, id, step, text);
const lastMessage = (model) =>
  JSON.stringify(model.calls.findLast(({ role }) => role === 'agent').request.messages.at(-1));

describe('an approval step', () => {
  async function startWaiting(approval = {}) {
    const project = createProject();
    const model = await project.serve({ steps: { draft: ['First.', 'Second.'] } });
    const steps = {
      draft: { prompt: 'Write.' },
      save: { needs: 'draft', env: { TEXT: '{{ steps.draft.output }}' }, run: 'echo "$TEXT" > "$TEXT"txt' },
      ok: { needs: 'save', approval: 'Send {{ steps.draft.output }}', ...approval },
      send: { needs: 'ok', env: { SAID: '{{ steps.ok.output }}' }, run: 'echo "$SAID"' },
    };
    return { project, model, run: await project.run({ gates: NO_JUDGES, steps }) };
  }

  test('holds what follows until a person approves, and records who did, and what', async () => {
    const { project, run } = await startWaiting();
    expect(run).toMatchObject({
      status: 'waiting',
      steps: { ok: { question: 'Send First.' }, send: { status: 'pending' } },
    });
    expect((await project.resume()).status).toBe('waiting');
    const { subject } = run.steps.ok;
    const { code, json } = await project.cli([
      'approve',
      'r',
      'ok',
      '--reason',
      'Fine.',
      '--subject',
      subject.slice(0, 12),
      '--resume',
      '--json',
    ]);
    const decision = { action: 'approved', by: 'ada', reason: 'Fine.', subject };
    expect([code, json().steps.ok.decision, json().steps.send.output]).toEqual([0, decision, 'approved']);
    expect((await project.look()).eventsOf('step.decided')).toMatchObject([decision]);
    await expect(project.act(approveStep, { step: 'ok' })).rejects.toThrow('ok is not waiting');
  });

  test('with a schema takes only an answer that fits it', async () => {
    const { project } = await startWaiting({
      output: { type: 'object', properties: { to: { type: 'string' } }, required: ['to'] },
    });
    for (const output of [undefined, 'yes', '{"to": 1}'])
      await expect(project.act(approveStep, { step: 'ok', output })).rejects.toThrow(/schema/);
    expect((await project.act(approveStep, { step: 'ok', output: '{"to": "all"}' })).steps.ok.output).toEqual({
      to: 'all',
    });
  });

  test('that is rejected fails the run, and resume does not ask again', async () => {
    const { project } = await startWaiting();
    const { code, json } = await project.cli(['reject', 'r', 'ok', '--reason', 'Too long.', '--json']);
    expect([code, json().status]).toEqual([0, 'failed']);
    expect(await project.resume()).toMatchObject({
      status: 'failed',
      steps: { ok: { status: 'failed', reason: 'ada rejected it: Too long.' }, send: { status: 'skipped' } },
    });
  });

  test('can send an earlier step back, whose files are withdrawn, and an approval of the old work is then refused', async () => {
    const { project, model, run } = await startWaiting();
    await expect(project.act(rejectStep, { step: 'ok', retry: 'send' })).rejects.toThrow('send is neither');
    const again = await project.act(rejectStep, { step: 'ok', retry: 'draft', reason: 'Too long.' });
    expect(again).toMatchObject({ status: 'waiting', steps: { ok: { question: 'Send Second.' } } });
    expect([listTurns(model, 'draft'), lastMessage(model)]).toEqual([[0, 1], expect.stringContaining('Too long.')]);
    expect([project.exists('artifacts/r/First.txt'), project.exists('artifacts/r/Second.txt')]).toEqual([false, true]);
    await expect(project.act(approveStep, { step: 'ok', subject: run.steps.ok.subject })).rejects.toThrow(
      'not what you saw',
    );
  });

  test("takes a person's edit of a published file, and is not passed while one is left unnamed", async () => {
    const { project } = await startWaiting();
    project.write({ 'artifacts/r/First.txt': 'Edited.' });
    await expect(project.act(approveStep, { step: 'ok' })).rejects.toThrow('First.txt has been edited');
    const { steps } = await project.act(approveStep, { step: 'ok', files: ['artifacts/r/First.txt'] });
    expect([steps.ok.files, project.read('artifacts/r/First.txt')]).toEqual([['First.txt'], 'Edited.']);
  });

  test('that sends work back keeps an edit of the withdrawn file aside', async () => {
    const { project } = await startWaiting();
    project.write({ 'artifacts/r/First.txt': 'Edited.' });
    await project.act(rejectStep, { step: 'ok', retry: 'draft' });
    expect(project.read('.gatework/runs/r/superseded-1/as published/First.txt')).toBe('Edited.');
  });

  test('is never left standing on ancestors that have changed, nor repeats a step with once', async () => {
    const project = createProject();
    const steps = {
      fetch: { run: `test -e ${project.path('up')}` },
      extra: { needs: 'fetch', run: 'echo unseen' },
      notify: { needs: { step: 'extra', allow: 'skipped' }, run: 'true', once: true },
      ok: { needs: { step: 'extra', allow: 'skipped' }, approval: 'With {{ steps.extra.output }}?' },
    };
    await project.run({ steps });
    project.write({ up: '' });
    expect((await project.resume()).steps).toMatchObject({ fetch: { status: 'failed' }, ok: { question: 'With ?' } });
    await expect(project.resume({ step: 'fetch' })).rejects.toThrow('rerun from fetch');
    await expect(project.act(rejectStep, { step: 'ok', retry: 'fetch' })).rejects.toThrow('would repeat notify');
  });

  test('with each is decided an instance at a time', async () => {
    const { project } = await startWaiting({ each: ['x', 'y'] });
    await expect(project.act(approveStep, { step: 'ok' })).rejects.toThrow('These are: ok[0], ok[1]');
    expect((await project.act(approveStep, { step: 'ok[1]', output: 'B' })).status).toBe('waiting');
    expect((await project.act(approveStep, { step: 'ok[0]', output: 'A' })).steps.ok.output).toEqual(['A', 'B']);
  });
});

describe('a step whose gates gave up', () => {
  async function startWaiting() {
    const project = createProject({ 'mine.md': 'It has 412 staff.' });
    const replies = [
      { tools: [write('out/report.md', 'It has 999 staff.'), write('notes.md', 'None.')] },
      'Done.',
      write('out/report.md', 'It has 412 staff.'),
      'Put right.',
    ];
    const model = await project.serve({ steps: { a: replies, b: 'It has 412 staff.' } });
    const workflow = withAgent({ tools: ['Read', 'Write'] }, {}, { gates: { repairs: 0, quality: NO_JUDGES.quality } });
    workflow.steps.b = { needs: 'a', prompt: 'Sum up.' };
    const run = await project.run(workflow);
    expect(run.steps.a.status).toBe('waiting');
    return { project, model, folder: run.steps.a.reviewDir };
  }

  test('can be accepted as it is, with its findings still shown, and what it made up is no evidence', async () => {
    const { project } = await startWaiting();
    await project.cli(['artifacts', 'r', '--step', 'a', '--to', 'look']);
    expect([project.read('look/notes.md'), project.exists('artifacts')]).toEqual(['None.', false]);
    const { steps } = await project.act(approveStep, { step: 'a' });
    expect(steps.a).toMatchObject({
      status: 'passed',
      output: 'Done.',
      gates: [{}, { gate: 'facts', passed: false }, {}],
    });
    expect(project.read('artifacts/r/out/report.md')).toBe('It has 999 staff.');
    expect(steps.b.status).toBe('waiting');
  });

  test("can have its output and files replaced, and later steps may rely on the person's", async () => {
    const { project } = await startWaiting();
    for (const [file, message] of [
      ['mine.md', 'Say what mine.md is to be published as'],
      ['../up.md=mine.md', 'cannot name a file inside'],
      ['out=mine.md', 'cannot be both a file and the folder'],
      ['x=nope.md', 'does not exist'],
      ['nots.md=', 'Did you mean notes.md'],
    ])
      await expect(project.act(approveStep, { step: 'a', files: [file] })).rejects.toThrow(message);
    const run = await project.act(approveStep, {
      step: 'a',
      output: 'Mine.',
      files: ['out/report.md=mine.md', 'notes.md='],
    });
    expect(run.status).toBe('passed');
    expect(run.steps.a).toMatchObject({
      output: 'Mine.',
      files: ['out/report.md'],
      decision: { replaced: ['output', 'out/report.md', 'notes.md'] },
    });
    expect(project.read('artifacts/r/out/report.md')).toBe('It has 412 staff.');
  });

  test('loses the exemptions of work that a person replaced', async () => {
    const { project } = await startWaiting();
    const exemptions = [{ where: 'output:1', claim: 'Retry 3 times.', figure: '3', reason: 'setting' }];
    const verdict = { gate: 'facts', passed: false, findings: [] };
    const columns = { verdicts_json: JSON.stringify([{ ...verdict, exemptions }]) };
    await project.withBackend(({ store }) =>
      store.writeAlone((tx) => tx.updateTable('results').set(columns).execute()),
    );
    const { steps } = await project.act(approveStep, { step: 'a', output: 'Mine.' });
    expect(steps.a.gates).toEqual([verdict]);
  });

  test('is not passed with its own files while a person has edited the kept ones', async () => {
    const { project, folder } = await startWaiting();
    writeFileSync(`${folder}/out/report.md`, 'Edited.');
    rmSync(`${folder}/notes.md`);
    await expect(project.act(approveStep, { step: 'a' })).rejects.toThrow('notes.md has been deleted');
    await expect(project.act(approveStep, { step: 'a', files: ['notes.md='] })).rejects.toThrow(
      'out/report.md has been edited',
    );
    await project.act(approveStep, { step: 'a', files: ['notes.md=', `${folder}/out/report.md`] });
    expect(project.read('artifacts/r/out/report.md')).toBe('Edited.');
  });

  test("that is later sent back goes on from the person's files, and its findings stayed on show", async () => {
    const project = createProject({ 'one.md': 'Mine.' });
    const model = await project.serve({
      steps: { a: [write('one.md', 'Its own.'), 'Done.', write('two.md', 'More.'), 'Done.'] },
    });
    const workflow = withAgent({ tools: 'Write' }, { gates: { checks: 'test -e two.md', repairs: 0 } });
    workflow.steps.ok = { needs: 'a', approval: 'Fine?' };
    await project.run(workflow);
    expect((await project.act(approveStep, { step: 'a', files: ['one.md'] })).steps.a.gates[1].passed).toBe(false);
    await project.act(rejectStep, { step: 'ok', retry: 'a', reason: 'Add two.' });
    expect([project.read('artifacts/r/one.md'), project.read('artifacts/r/two.md')]).toEqual(['Mine.', 'More.']);
    expect(JSON.stringify(model.calls.at(-1).request.messages)).toContain('ada has replaced or removed one.md');
  });

  test('can be told a fact, and carries on in its conversation with its files and its findings', async () => {
    const { project, model } = await startWaiting();
    const run = await project.act(tell, { step: 'a', text: 'It has 412 staff.' });
    expect(run).toMatchObject({
      status: 'passed',
      steps: { a: { output: 'Put right.', files: ['notes.md', 'out/report.md'] } },
    });
    expect(listTurns(model)).toEqual([0, 1, 2, 3]);
    expect(JSON.stringify(model.calls.filter(({ role }) => role === 'agent')[2].request.messages)).toMatch(
      /999 is not in the evidence.*412 staff/,
    );
  });

  test('can be sent back, and the reason, which may quote a wrong figure, is no evidence', async () => {
    const { project } = await startWaiting();
    const run = await project.act(rejectStep, { step: 'a', retry: 'a', reason: 'Do not say 412 staff.' });
    expect(run.steps.a).toMatchObject({ status: 'waiting', draft: 'Put right.' });
  });
});

test('an agent that needs a person uses up no repair and no judge, and goes on with the answer', async () => {
  const project = createProject();
  const model = await project.serve({ steps: { a: ['**NEEDS A PERSON:** Which year?', 'Done.'] } });
  const run = await project.run({ steps: { a: { prompt: 'Go.' } } });
  expect(run.steps.a).toMatchObject({ status: 'waiting', repairs: 0, reason: 'The agent needs a person: Which year?' });
  expect(model.calls).toHaveLength(1);
  await expect(project.act(approveStep, { step: 'a' })).rejects.toThrow('has given no answer');
  expect((await project.act(tell, { step: 'a', text: 'The last.' })).steps.a).toMatchObject({
    status: 'passed',
    output: 'Done.',
  });
  expect(lastMessage(model)).toContain('The last.');
});
