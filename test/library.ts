import { onTestFinished } from 'vitest';
import { anthropicKey, createGatework } from '../src/index.ts';
import { createProject } from './project.ts';

export const ALICE_KEY = 'alices-key-not-a-real-one';

export const alice = (more = {}, ...capabilities) => ({
  id: 'alice',
  capabilities: [anthropicKey(ALICE_KEY), ...capabilities],
  ...more,
});

export const HELLO = { model: 'claude-sonnet-5-6', max_tokens: 4000, messages: [{ role: 'user', content: 'Hello.' }] };

export async function openGatework(script, options = {}, files = {}) {
  const project = createProject(files);
  const model = await project.serve(script);
  const open = async (more) => {
    const gatework = await createGatework({
      database: ':memory:',
      cwd: project.dir,
      env: project.host.env,
      baseUrl: model.url,
      ...options,
      ...more,
    });
    onTestFinished(() => gatework.close());
    return gatework;
  };
  return { project, model, open, gatework: await open() };
}
