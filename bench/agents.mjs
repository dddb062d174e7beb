// Times Agent SDK steps on wide and long work, at a tenth of its size and in full: node bench/agents.mjs [CASE...]
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withModel } from './peers/harness/model.mjs';
import { buildEnv, measureCommand } from './peers/harness/processes.mjs';
import { GATEWORK } from './peers/harness/trial.mjs';

const waived = { waive: 'There is no judge here.' };
const count = (length) => Array.from({ length }, (_, at) => at);
const read = (path, more) => ({ tool: 'Read', input: { file_path: path, ...more } });
const write = (path) => ({ tool: 'Write', input: { file_path: path, content: 'Done.' } });
const writeFiles = (files) =>
  `node -e 'for (let i = 0; i < ${files}; i++) { fs.mkdirSync("d" + i % 100, { recursive: true }); fs.writeFileSync("d" + i % 100 + "/" + i, "line " + i) }'`;

/** Each gives, for a size, its steps, its agents' replies, and how many calls those come to. */
const CASES = {
  turns: {
    sizes: [50, 500],
    build: (turns) => ({
      steps: { make: { run: 'seq 10000 > lines' }, talk: { needs: ['make'], prompt: 'Read on.' } },
      replies: [...count(turns - 1).map((at) => read('lines', { offset: 1 + at * 20, limit: 20 })), 'Done.'],
      calls: turns,
    }),
  },
  agents: {
    sizes: [3, 32],
    build: (agents) => ({
      concurrency: agents,
      steps: { all: { each: count(agents), prompt: 'Write {{ item }}.' } },
      replies: [{ ...write('note.txt'), delay: '2s' }, 'Done.'],
      calls: 2 * agents,
    }),
  },
  megabytes: {
    sizes: [20, 200],
    build: (megabytes) => ({
      steps: {
        make: { run: `head -c ${megabytes}000000 /dev/urandom > large.bin && cksum large.bin > sum` },
        first: { needs: ['make'], prompt: 'Write.' },
        second: { needs: ['first'], prompt: 'Write.' },
        check: { needs: ['second'], run: 'cksum large.bin | cmp - sum' },
      },
      replies: [...count(5).map((at) => write(`note${at}.txt`)), 'Done.'],
      calls: 12,
    }),
  },
  files: {
    sizes: [1000, 10_000],
    build: (files) => ({
      steps: {
        make: { run: writeFiles(files) },
        all: { needs: ['make'], each: count(16), prompt: 'Read {{ item }}.' },
      },
      replies: [read('d1/1'), write('note.txt'), 'Done.'],
      calls: 48,
    }),
  },
};

async function measure({ replies, calls, ...workflow }) {
  const cwd = mkdtempSync(join(tmpdir(), 'gatework-bench-'));
  const agents = { default: { model: 'sonnet', tools: ['Read', 'Write'], maxTurns: 1000 } };
  const flow = { budget: 1000, gates: { facts: waived, quality: waived }, agents, ...workflow };
  writeFileSync(join(cwd, 'flow.json'), JSON.stringify(flow));
  // The worker alone, without its agents' processes.
  const onExit = `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync('worker.json', JSON.stringify(process.resourceUsage())));`;
  const [node, main] = GATEWORK;
  const command = [node, '--import', `data:text/javascript,${encodeURIComponent(onExit)}`, main, 'run', 'flow.json'];
  try {
    return await withModel({ script: { steps: { '*': replies } } }, async (model) => {
      const used = await measureCommand(command, { cwd, env: buildEnv(cwd, { ANTHROPIC_BASE_URL: model.url }) });
      assert.equal((await model.listCalls()).length, calls, 'The model did not get the calls that were planned.');
      const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, 'worker.json'), 'utf8'));
      return {
        'wall, ms': used.wallMs,
        'CPU, ms': used.cpuMs,
        'peak, MB': used.peakMb,
        "worker's CPU, ms": (userCPUTime + systemCPUTime) / 1000,
        "worker's peak, MB": maxRSS / 1024,
      };
    });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
for (const name of names)
  assert(CASES[name], `There is no case ${name}. The cases are ${Object.keys(CASES).join(', ')}.`);
for (const name of names) {
  const { sizes, build } = CASES[name];
  const [small, large] = [await measure(build(sizes[0])), await measure(build(sizes[1]))];
  const toRow = (figure) => Object.fromEntries(Object.keys(small).map((key) => [key, figure(key)]));
  console.table({
    [`${sizes[0]} ${name}`]: toRow((key) => Math.round(small[key])),
    [`${sizes[1]} ${name}`]: toRow((key) => Math.round(large[key])),
    ratio: toRow((key) => Number((large[key] / small[key]).toFixed(1))),
  });
}
