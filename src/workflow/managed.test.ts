import { expect, test } from 'vitest';
import { withManaged } from '../../test/managed.ts';
import { createProject } from '../../test/project.ts';
import { validateWorkflow } from '../operations/validate.ts';

const UNGATED = { gates: { delegates: { waive: 'They only search.' } } };

test.each([
  [{ maxTokens: 100 }, {}, "limit a reply's tokens"],
  [{ tools: ['NotebookEdit'] }, {}, 'no NotebookEdit'],
  [{ env: { A: 'b' } }, {}, 'cannot set variables'],
  [{ secrets: 'TOKEN' }, {}, 'cannot be given secrets'],
  [{ skills: './skill' }, {}, 'with the Read tool'],
  [{ network: 'sec.gov:443' }, {}, 'with no port'],
  [{ network: 'intranet.corp' }, {}, 'only a public domain'],
  [{ network: [], tools: ['WebSearch'] }, {}, 'to no domains'],
  [{ tools: ['Bash'] }, { once: true }, 'whether a command'],
  [{}, { fork: 'first' }, 'cannot continue or fork'],
  [{ runtime: 'claude-code' }, { delegates: 'shell', once: true }, 'whether a command'],
  [{}, { delegates: 'remote' }, 'before any gate'],
  [{ runtime: 'direct' }, { delegates: 'remote', fallback: 'remote' }, 'before any gate'],
  [{ runtime: 'direct' }, { delegates: 'remote', ...UNGATED }, 'this step has none'],
  [{}, { delegates: 'local' }, 'only to managed agents'],
  [{}, { delegates: 'brief' }, 'cannot have maxTurns'],
])('validation refuses the agent %j with the step %j', async (agent, step, message) => {
  const workflow = withManaged(agent, step);
  Object.assign(workflow.agents, {
    local: {},
    remote: { runtime: 'managed' },
    shell: { runtime: 'managed', tools: 'Bash' },
    brief: { runtime: 'managed', maxTurns: 2 },
  });
  workflow.steps.first = { agent: 'worker', prompt: 'Go.' };
  const project = createProject({ 'flow.yaml': workflow, 'skill/SKILL.md': '' });
  await expect(validateWorkflow(project.host, 'flow.yaml')).rejects.toThrow(message);
});
