import { expect, test } from 'vitest';
import { HELLO } from '../../test/library.ts';
import { createProject, KEY } from '../../test/project.ts';

test("exec puts a program behind the cap with a stand-in key, and passes on the program's exit code", async () => {
  const program = `import Anthropic from '${import.meta.resolve('@anthropic-ai/sdk')}';
    console.log(JSON.stringify(process.env));
    const { messages } = new Anthropic({ apiKey: 'its own' });
    for (let call = 0; call < Number(process.argv[2]); call++) await messages.create(${JSON.stringify(HELLO)});
    process.exit(7);`;
  const project = createProject({ 'program.mjs': program });
  const model = await project.serve({ steps: { main: { say: 'Done.', usage: { output_tokens: 'max' } } } });
  const exec = (calls) =>
    project.cli(['exec', '--budget', '0.1', '--', process.execPath, 'program.mjs', calls], { COPY: KEY });
  const { code, stdout } = await exec('1');
  expect([code, stdout.includes(KEY), model.calls[0].headers['x-api-key']]).toEqual([7, false, KEY]);
  expect(await exec('99')).toMatchObject({ code: 3, stderr: expect.stringMatching(/spent \$0\.09\d+ of \$0\.10/) });
  project.write({ 'gatework.yaml': { principals: { bob: { secrets: 'OWN' } } } });
  const own = await project.cli(['exec', '--as', 'bob', 'printenv', 'OWN'], { OWN: 'bobs-own-secret' });
  expect([own.stdout, (await project.cli(['exec', ''])).code]).toEqual(['bobs-own-secret\n', 2]);
  expect(await project.cli(['exec', 'no-such-program'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no command named'),
  });
});
