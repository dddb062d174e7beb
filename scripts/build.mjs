import { spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
if (spawnSync('tsc', { stdio: 'inherit' }).status !== 0) process.exit(1);
await import('./bundle-command.mjs');
const { buildJsonSchema } = await import('../dist/workflow/schema.js');
writeFileSync('dist/workflow.schema.json', `${JSON.stringify(buildJsonSchema(), undefined, 2)}\n`);
await import('./build-console.mjs');
