// Times runs of trivial commands on a large repository, each with a new store: node bench/repository.mjs [COMMAND_FILE]
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [FILES, FILE_BYTES, RUNS] = [20_000, 2600, 5];
const command = resolve(process.argv[2] ?? fileURLToPath(new URL('../dist/cli/main.js', import.meta.url)));
const cwd = mkdtempSync(join(tmpdir(), 'gatework-bench-'));

function timeRun() {
  rmSync(join(cwd, '.gatework'), { recursive: true, force: true });
  const start = performance.now();
  const script = '"$@" run flow.json >/dev/null 2>&1 && times';
  const options = { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8' };
  const times = execFileSync('sh', ['-c', script, 'sh', process.execPath, command], options);
  const cpu = [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60 + Number(s), 0);
  return { cpu, wall: (performance.now() - start) / 1000 };
}

try {
  for (let at = 0; at < FILES; at++) {
    const folder = join(cwd, 'repo', `p${at % 40}`, `m${at % 1000}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `f${at}.txt`), randomBytes(FILE_BYTES / 2).toString('hex'));
  }
  execFileSync('git', ['init', '-q', 'repo'], { cwd });
  for (const length of [2, 10]) {
    const steps = Array.from({ length }, (_, at) => [
      `s${at}`,
      { needs: at > 0 ? [`s${at - 1}`] : [], run: 'echo x >> p0/m0/f0.txt' },
    ]);
    const workflow = { workspace: { from: 'repo' }, steps: Object.fromEntries(steps) };
    writeFileSync(join(cwd, 'flow.json'), JSON.stringify(workflow));
    const runs = Array.from({ length: RUNS }, timeRun);
    const describe = (key) => {
      const seconds = runs.map((run) => run[key].toFixed(1)).sort((a, b) => a - b);
      return `median ${seconds[RUNS >> 1]} s (${seconds[0]} to ${seconds.at(-1)})`;
    };
    console.log(`${length} commands: CPU ${describe('cpu')}, wall ${describe('wall')}`);
  }
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
