import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';

test('serve prints a sign-in link on its first start only, and its token opens the API', async () => {
  const project = createProject();
  const serve = async () => {
    const { child, done } = project.start(['serve', '--port', '0']);
    let said = '';
    child.stdout.on('data', (chunk) => {
      said += chunk;
    });
    await expect.poll(() => said).toContain('Working on runs');
    return { said, url: /http:\/\/127\.0\.0\.1:\d+/.exec(said)[0], stop: () => child.kill() && done };
  };
  const first = await serve();
  const [, token] = /\/#token=(\S+)/.exec(first.said);
  const second = await serve();
  const ask = (path) => fetch(`${second.url}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
  expect(second.said).not.toContain('#token');
  expect(await (await ask('/workflows')).json()).toMatchObject({ workflows: [{ name: 'demo', scripted: true }] });
  expect(await project.cli(['serve', '--port', new URL(first.url).port])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('EADDRINUSE'),
  });

  const [{ id }] = (await project.cli(['token', 'ls', '--json'])).json();
  await project.cli(['token', 'revoke', id]);
  expect([(await ask('/me')).status, (await ask('/health')).status]).toEqual([401, 200]);
  expect((await Promise.all([first.stop(), second.stop()])).map(({ code }) => code)).toEqual([0, 0]);
});
