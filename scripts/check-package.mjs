// Packs what has been built, installs it outside the checkout, and uses it as a new user would.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const PROGRAM = `import { createGatework } from 'gatework';
import { runScripted } from 'gatework/testing';

const run = await runScripted('brief.yaml', { script: 'brief.script.yaml' });
await run.remove();
// @ts-expect-error Types that failed to resolve would allow this.
run.status satisfies number;
console.log(typeof createGatework, run.status);
`;

const root = mkdtempSync(join(tmpdir(), 'gatework-package-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true }));
const project = join(root, 'my project');
mkdirSync(project);
const asUser = { cwd: project, env: { PATH: process.env.PATH, HOME: root } };
const gatework = join(project, 'node_modules/.bin/gatework');
const versionOf = (name) => `${name}@${JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8')).version}`;

function run(command, args, options) {
  try {
    return execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', ...options });
  } catch (error) {
    console.error(error.stdout, error.stderr);
    throw new Error(`${command} ${args.join(' ')} failed`);
  }
}

// npm 12 gives a map by name, and earlier versions a list.
const [{ filename, files, size }] = Object.values(
  JSON.parse(run('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', root])),
);
const tarball = join(root, filename);
const strays = files.filter(({ path }) =>
  /^(bench|src|test|web)\/|(^|\/)(node_modules|artifacts|\.gatework)\/|\.env$/.test(path),
);
assert.deepEqual(strays, []);
run('node_modules/.bin/publint', ['run', tarball, '--strict']);
run('node_modules/.bin/attw', [tarball, '--profile', 'esm-only']);

writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
run('npm', ['install', '--ignore-scripts', '--prefer-offline', '--no-audit', tarball, versionOf('@types/node')], {
  cwd: project,
});

assert.equal(JSON.parse(run(gatework, ['demo', '--json'], asUser)).status, 'passed');
run(gatework, ['init'], asUser);
const [, schema] = /\$schema=(.*)/.exec(readFileSync(join(project, 'brief.yaml'), 'utf8'));
assert.ok(schema.includes('node_modules') && existsSync(join(project, schema)), schema);

writeFileSync(join(project, 'program.ts'), PROGRAM);
const strictly = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'esnext', '--types', 'node'];
run(resolve('node_modules/.bin/tsc'), [...strictly, 'program.ts'], asUser);
assert.equal(run(process.execPath, ['program.js'], asUser), 'function passed\n');

const server = spawn(gatework, ['serve', '--port', '0'], { ...asUser, stdio: ['ignore', 'pipe', 'inherit'] });
try {
  const [line] = await once(createInterface(server.stdout), 'line');
  const response = await fetch(/http\S+/.exec(line)[0]);
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await response.text());
  assert.match((await fetch(new URL(script, response.url))).headers.get('content-type'), /javascript/);
} finally {
  server.kill();
  await once(server, 'exit');
}
console.log(`The package works: ${files.length} files, ${(size / 2 ** 20).toFixed(1)} MiB.`);
