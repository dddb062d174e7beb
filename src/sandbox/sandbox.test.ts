import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { holdReplies } from '../../test/loopback.ts';
import { findProcesses } from '../../test/processes.ts';
import { createProject, HAS_SANDBOX, KEY, NO_JUDGES, RUN, withAgent } from '../../test/project.ts';
import { bash, listToolResults } from '../../test/replies.ts';
import { storeFile } from './capture.ts';

const SHELL = { tools: ['Bash', 'Read', 'Write'] };

async function startSite(listening = { port: 0, host: '127.0.0.1' }) {
  const requests = [];
  const site = createServer((request, response) => response.end(`served ${requests.push(request.url)}`));
  onTestFinished(() => site.close());
  await once(site.listen(listening), 'listening');
  return { requests, address: `127.0.0.1:${site.address().port}` };
}

describe.skipIf(!HAS_SANDBOX)('in the sandbox', () => {
  test("an agent sees no key, no variable of the caller's, no .env, no store and no file outside its grants", async () => {
    const project = createProject({
      'docs/a.txt': 'granted-text',
      'docs/deep/.env': 'PRIVATE-env',
      'other/b.txt': 'PRIVATE-file',
      'home/.netrc': 'PRIVATE-home',
    });
    symlinkSync(project.path('other/b.txt'), project.path('docs/link'));
    const everything = `cat ${project.path('docs/{a.txt,deep/.env,link}')} ${project.path('{other/b.txt,home/.netrc,flow.yaml}')} .env`;
    const model = await project.serve({
      steps: {
        a: [
          bash(everything),
          bash(`env; cat /proc/*/environ | tr '\\0' '\\n' | sort -u`),
          bash(`ls -A ${project.path('.gatework')} ../..`),
          'Done.',
        ],
      },
    });
    const workflow = withAgent({ ...SHELL, mounts: 'docs' }, { needs: 'first' });
    workflow.steps.first = { run: 'echo PRIVATE-own > .env' };
    project.write({ 'flow.yaml': workflow });
    const { json } = await project.cli(['run', 'flow.yaml', '--json'], { CALLERS: 'PRIVATE-variable' });
    expect(json().steps.a).toMatchObject({ status: 'passed', sandboxed: true, files: [] });
    const [files, variables, store] = listToolResults(model).map(({ text }) => text);
    expect([files, variables, store]).toEqual(
      ['granted-text', 'GATEWORK_RUN_ID', 'a@1'].map((text) => expect.stringContaining(text)),
    );
    // A key that it had seen would have reached the model redacted.
    expect(files + variables + store).not.toMatch(new RegExp(`PRIVATE|${KEY}|redacted|steps:|gatework.db`));
  });

  test('an agent that is granted the whole project still sees no store, and writes only its workspace', async () => {
    const project = createProject({ 'notes.txt': 'original' });
    const outside = ['notes.txt', 'new.txt', '.gatework/x']
      .map((name) => `echo changed > ${project.path(name)}`)
      .join('; ');
    const model = await project.serve({
      steps: {
        a: [
          bash(`${outside}; echo mine > own.txt; cat ${project.path('notes.txt')}; ls ${project.path('.gatework')}`),
          'Done.',
        ],
      },
    });
    expect((await project.run(withAgent({ ...SHELL, mounts: '.' }))).steps.a.files).toEqual(['own.txt']);
    expect(listToolResults(model)[0].text).toMatch(/original(?!.*gatework.db)/s);
    expect([project.read('notes.txt'), project.exists('new.txt'), project.exists('.gatework/x')]).toEqual([
      'original',
      false,
      false,
    ]);
  });

  test('an agent reaches the server that it was granted and no other, by the proxy, round it or by a socket file', async () => {
    const project = createProject({ 'docs/.keep': '' });
    const [granted, other, socket] = [
      await startSite(),
      await startSite(),
      await startSite({ path: project.path('docs/site.sock') }),
    ];
    const ways = [
      granted.address,
      other.address,
      `--noproxy '*' ${other.address}`,
      `--noproxy '*' --unix-socket ${project.path('docs/site.sock')} localhost`,
    ];
    const model = await project.serve({
      steps: { a: [{ tools: ways.map((way) => bash(`curl -sSf ${way}`)) }, 'Done.'] },
    });
    const run = await project.run(withAgent({ ...SHELL, network: granted.address, mounts: 'docs' }));
    expect(listToolResults(model).map(({ text }) => text)).toEqual([
      'served 1',
      ...Array(3).fill(expect.stringContaining('curl: (')),
    ]);
    expect([other.requests, socket.requests]).toEqual([[], []]);
    expect(run.eventsOf('policy.violation')).toMatchObject([
      { tool: 'network', reason: `${other.address} was not granted.` },
    ]);
  });

  test("an agent's checks are confined with it, and a repair goes on in the same conversation", async () => {
    const project = createProject({ 'outside.txt': 'x' });
    const model = await project.serve({ steps: { a: ['One.', bash('touch f'), 'Two.'] } });
    const run = await project.run(
      withAgent(SHELL, { gates: { checks: [`test ! -e ${project.path('outside.txt')}`, 'test -e f'] } }),
    );
    expect([run.steps.a.status, run.steps.a.repairs, model.calls.length]).toEqual(['passed', 1, 3]);
  });

  test("an agent's checks see no .env either, and an example of one is an ordinary file", async () => {
    const project = createProject();
    const write = { tool: 'Write', input: { file_path: 'sub/.env.sample', content: 'K=' } };
    await project.serve({ steps: { a: [write, bash('cp .env.example copy'), 'Done.'] } });
    const checks = ['! grep -rs PRIVATE .', 'grep K= copy sub/.env.sample'];
    const workflow = withAgent({ tools: ['Bash', 'Write'] }, { needs: 'first', gates: { checks, repairs: 0 } });
    workflow.steps.first = { run: 'echo PRIVATE | tee .env .env.local .env.example.local; echo K= > .env.example' };
    expect((await project.run(workflow)).steps.a).toMatchObject({
      status: 'passed',
      files: ['copy', 'sub/.env.sample'],
    });
  });

  test.skipIf(process.platform !== 'linux')('a command reaches a server that it has started itself', async () => {
    const server = `node -e "require('http').createServer((_, r) => r.end('own')).listen(8123)" >/dev/null 2>&1 &`;
    const run = `${server} curl -sf --retry 9 --retry-delay 1 --retry-connrefused 127.0.0.1:8123`;
    expect((await createProject().run({ steps: { a: { run, sandbox: true } } })).steps.a.output).toBe('own');
  });

  test('a run step gets its env, secrets, mounts and network, and nothing more', async () => {
    const project = createProject({ 'docs/a.txt': 'granted', 'outside.txt': 'x', 'say.sh': 'echo script' });
    project.host.env.SITE_TOKEN = 'site-token-91b7';
    const site = await startSite();
    const run = `echo $WORD; cat ${project.path('docs/a.txt')}; sh "$GATEWORK_WORKFLOW_DIR/say.sh"; curl -sf ${site.address}/$SITE_TOKEN; ! cat ${project.path('outside.txt')}`;
    const { steps } = await project.run({
      steps: {
        a: { run, env: { WORD: "it's" }, secrets: 'SITE_TOKEN', mounts: 'docs', network: site.address },
        b: { run: `curl -sf ${site.address}`, sandbox: true },
      },
    });
    expect([steps.a.output, steps.b.status, site.requests]).toEqual([
      "it's\ngrantedscript\nserved 1",
      'failed',
      ['/site-token-91b7'],
    ]);
  });

  test('a link to the outside is neither followed nor kept', async () => {
    const project = createProject({ 'outside.txt': 'PRIVATE' });
    const run = await project.run({
      steps: {
        a: {
          sandbox: true,
          run: `ln -s ${project.path('outside.txt')} report.md; ln -s ${project.dir} up; ! cat report.md`,
        },
      },
    });
    expect([run.status, run.steps.a.files, run.eventsOf('artifact.skipped').length]).toEqual(['passed', [], 2]);
    // As if a process had swapped a file, or a folder on the way to one, while the workspace was being stored.
    symlinkSync(project.path('outside.txt'), project.path('file'));
    symlinkSync(project.dir, project.path('folder'));
    for (const path of ['file', 'folder/outside.txt'])
      await expect(
        project.withBackend(({ store }) => storeFile(store.forRun('r'), project.path(path))),
      ).rejects.toThrow(/ELOOP|was replaced/);
    expect(await project.dump()).not.toContain('PRIVATE');
  });

  test.runIf(process.platform === 'linux').each(['passed', 'failed', 'cancelled', 'over_budget', 'killed'])(
    'when the run has %s, none of its processes is alive',
    async (ending) => {
      const project = createProject();
      const tag = randomUUID();
      const linger = `setsid env -i sh -c 'sleep 60; : ${tag}' >/dev/null 2>&1 & sleep 0.2`;
      const next = {
        passed: 'Done.',
        failed: { fault: 400 },
        over_budget: bash('true', { usage: { output_tokens: 'max' } }),
      }[ending] ?? { fault: 'stall' };
      const model = await project.serve({ steps: { a: [bash(linger), next] } });
      const release = await holdReplies(project, model, (number) => number > 1);
      const workflow = withAgent(SHELL, {}, { budget: 0.3 });
      workflow.steps.b = { run: `setsid sh -c 'sleep 60; : ${tag}' >/dev/null 2>&1 & sleep 0.2` };
      project.write({ 'flow.yaml': workflow });
      const { child, done } = project.start(RUN);
      await expect.poll(() => model.calls.length > 1 && findProcesses(tag).length > 0).toBe(true);
      release();
      if (ending === 'cancelled') await project.cli(['cancel', 'r']);
      if (ending === 'killed') child.kill('SIGKILL');
      await done;
      if (ending !== 'killed') expect((await project.status()).status).toBe(ending);
      await expect.poll(() => [...findProcesses(tag), ...findProcesses(project.dir)]).toEqual([]);
    },
  );

  test('doctor finds all that is needed', async () => {
    const project = createProject();
    await project.serve({});
    expect(await project.cli(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringMatching(/✓ Sandbox/) });
    expect(project.exists('.gatework')).toBe(false);
  });
});

test.runIf(process.platform === 'linux')(
  'with no sandbox, an agent with Bash is refused with the install command, and doctor says the same',
  async () => {
    const project = createProject({ 'flow.yaml': withAgent(SHELL, {}, { gates: NO_JUDGES }) });
    const model = await project.serve({});
    const bare = { PATH: project.path('nothing') };
    expect(await project.cli(['run', 'flow.yaml'], bare)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('install bubblewrap socat'),
    });
    expect(await project.cli(['doctor'], bare)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/✗ Sandbox.*install bubblewrap socat/s),
    });
    expect(model.calls).toEqual([]);
  },
);
