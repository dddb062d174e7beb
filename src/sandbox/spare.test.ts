import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProject } from '../../test/project.ts';

test.runIf(process.platform === 'linux')('a step that gets an earlier folder finds it just as a new one', async () => {
  const files = Array.from({ length: 520 }, (_, at) => [`repo/d${at % 4}/f${at}`, `v${at}`]);
  const project = createProject({ ...Object.fromEntries(files), 'outside/f3': 'Safe.' });
  const mess = [
    'echo kept > d0/f0',
    'cp -p d1/f1 was; printf zz > d1/f1; touch -r was d1/f1',
    'chmod 400 d1/f5; rm d1/f9; mkdir -p .git/hooks empty; mkfifo pipe; chmod 500 d2',
    `rm -r d3; ln -s ${project.path('outside')} d3`,
  ];
  const look = 'find . -printf "%p %y %m\\n" | sort | cksum; cat d1/f1 d3/f3';
  const { steps } = await project.run({
    workspace: { from: 'repo' },
    steps: {
      fresh: { run: `${look}; stat -c " %i %z" d0/f4` },
      a: { needs: 'fresh', run: mess.join('\n'), artifacts: 'd0' },
      b: { needs: 'a', run: `${look}; stat -c " %i %z" d0/f4; cat d0/f0` },
    },
  });
  expect(steps.b.output).toBe(`${steps.fresh.output}\nkept`);
  expect([project.read('outside/f3'), readdirSync(project.path('.gatework/runs/r'))]).toEqual(['Safe.', []]);
});

test.runIf(process.platform === 'linux')(
  'a large file is handed on untouched, and a change to it is seen',
  async () => {
    const project = createProject();
    const look = 'stat -c "%i %z" large; cksum < large';
    const { steps } = await project.run({
      steps: {
        make: { run: 'head -c 9000000 /dev/urandom > large; cksum < large' },
        a: { needs: 'make', run: look },
        b: { needs: 'a', run: `${look}; printf changed | dd of=large conv=notrunc status=none` },
        c: { needs: 'b', run: 'head -c 7 large' },
      },
    });
    expect(steps.a.output).toContain(steps.make.output);
    expect([steps.b.output, steps.c.output]).toEqual([steps.a.output, 'changed']);
  },
);

test.runIf(process.platform === 'linux')(
  'steps that run at once each get a folder that no other has marked',
  async () => {
    const project = createProject(Object.fromEntries(Array.from({ length: 520 }, (_, at) => [`repo/f${at}`, 'v'])));
    const { steps } = await project.run({
      workspace: { from: 'repo' },
      concurrency: 3,
      steps: {
        all: { each: [...'abcdefghi'], run: 'cat f0; ls | wc -l; echo x | tee f0 > stray', artifacts: 'none' },
        after: { needs: 'all', run: 'echo "$ALL"', env: { ALL: '{{ steps.all.output | uniq | join }}' } },
      },
    });
    expect([steps.after.output, readdirSync(project.path('.gatework/runs/r'))]).toEqual(['v520', []]);
  },
);
