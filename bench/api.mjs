// Times each read of the HTTP API, with 10,000 runs stored and a 5,000-step run open.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { COMMAND, seedStore } from './seed-store.mjs';

const REQUESTS = 40;
const monthAgo = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
const PATHS = [
  '/runs',
  '/runs?status=failed',
  '/runs?search=copy-9&workflow=audit-7',
  '/inbox',
  '/runs/copy-77',
  '/runs/large',
  '/runs/large?cursor=4800',
  '/runs/large/graph',
  '/runs/large/events?after=30000',
  '/runs/large/events?step=s4321',
  '/runs/large/steps/s4321',
  '/runs/large/steps/s4321/claims',
  '/runs/large/steps/s4321/transcript',
  '/runs/large/steps/s4321/repairs',
  '/runs/large/artifacts',
  '/spend?scripted=true',
  `/spend?scripted=true&by=day,workflow&since=${monthAgo}`,
  `/spend?scripted=true&by=model,role&since=${monthAgo}`,
  '/metrics',
];

const { cwd, token } = seedStore();
const server = spawn(process.execPath, [COMMAND, 'serve', '--port', '0'], { cwd, env: { PATH: process.env.PATH } });
try {
  const [url] = /http:\S+/.exec(String(await once(server.stdout, 'data')));
  for (const path of PATHS) {
    const times = [];
    while (times.length < REQUESTS) {
      const start = performance.now();
      const response = await fetch(`${url}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
      const text = await response.text();
      if (!response.ok) throw new Error(`${path}: ${text}`);
      times.push(performance.now() - start);
    }
    times.sort((a, b) => a - b);
    const at = (share) => times[Math.ceil(share * REQUESTS) - 1].toFixed(0).padStart(4);
    console.log(`median ${at(0.5)} ms  p95 ${at(0.95)} ms  ${path}`);
  }
} finally {
  server.kill();
  await once(server, 'exit');
  rmSync(cwd, { recursive: true });
}
