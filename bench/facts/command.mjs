// Runs `gatework check` in a temporary directory, where no gatework.yaml can change the result.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { parseJsonLines } from './datasets.mjs';

async function runCheck(command, fileName, fileText, args, env) {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'bench-facts-'));
  await writeFile(join(directory.path, fileName), fileText);
  const nodeArgs = ['--import', import.meta.resolve('./count-calls.mjs'), command, 'check', ...args];
  const child = spawn(process.execPath, nodeArgs, {
    cwd: directory.path,
    env: { PATH: process.env.PATH, HOME: directory.path, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [exitCode]] = await Promise.all([
    readText(child.stdout),
    readText(child.stderr),
    once(child, 'close'),
  ]);
  return { stdout, stderr, exitCode };
}

/**
 * Checks `claims` with `--batch`. The command gets only their texts and sources, never an id, a kind or a label.
 * `checked` holds each claim that got a verdict, with that verdict as `result`. It is incomplete if the command stopped.
 */
export async function checkBatch(command, claims, args, env = {}) {
  const lines = claims.map(({ text, sources }, index) => JSON.stringify({ id: index, text, sources }));
  const fileName = 'batch.jsonl';
  const { stdout, ...run } = await runCheck(command, fileName, lines.join('\n'), ['--batch', fileName, ...args], env);
  return {
    ...run,
    checked: parseJsonLines(stdout).map((result) => ({ ...claims[result.id], result })),
    costUsd: Number(/^Spent <?\$([\d.]+) on judges/m.exec(run.stderr)?.[1] ?? 0),
    callCount: Number(/^Judge calls: (\d+)$/m.exec(run.stderr)?.[1] ?? 0),
  };
}

/** Checks a Markdown `text` against the file at `sourcePath` with no judge, and returns the result with its claims. */
export async function checkDocumentOffline(command, text, sourcePath) {
  const fileName = 'report.md';
  const args = [fileName, '--source', resolve(sourcePath), '--offline', '--json'];
  const run = await runCheck(command, fileName, text, args, {});
  const result = JSON.parse(run.stdout || '{}');
  if (!result.coverage) throw createCheckError(run);
  return result;
}

export function createCheckError({ exitCode, stderr }) {
  return new Error(`gatework check exited with code ${exitCode} before it returned every verdict:\n${stderr}`);
}
