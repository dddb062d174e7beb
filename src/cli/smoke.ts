import { formatNanos, formatUsd } from '../core/money.ts';
import { count } from '../core/text.ts';
import { findUpstream } from '../operations/credentials.ts';
import type { SmokeResult } from '../operations/smoke/smoke.ts';
import { readHost } from './read-host.ts';
import { markOf, oneLine, printJson } from './terminal.ts';

export async function smoke({ json }: { json?: boolean }): Promise<void> {
  const say = (line: string): boolean => (json ? process.stderr : process.stdout).write(`${line}\n`);
  const host = readHost();
  if (!findUpstream(host)) {
    say('No API key is set, so nothing was checked. Set ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN.');
    if (json) printJson({ status: 'skipped', costUsd: 0, checks: [] });
    return;
  }
  const { smoke: runChecks, SMOKE_CAP_NANOS, SMOKE_CHECKS } = await import('../operations/smoke/smoke.ts');
  // The whole address may hold a password.
  const api = new URL(host.upstream.baseUrl).origin;
  say(`Checking ${api}, for at most ${formatNanos(SMOKE_CAP_NANOS)}.\n`);
  const width = Math.max(...SMOKE_CHECKS.map(({ length }) => length));
  const checks: SmokeResult[] = [];
  for await (const check of runChecks(host)) {
    checks.push(check);
    say(`${markOf(check.status)} ${check.name.padEnd(width)}  ${oneLine(check.seen)}`);
    for (const difference of check.differences) say(`    ${oneLine(difference)}`);
  }
  const costUsd = checks.reduce((sum, check) => sum + check.costUsd, 0);
  const hasPassed = checks.every(({ status }) => status === 'passed');
  const found = count(checks.flatMap(({ differences }) => differences).length, 'difference');
  say(`\n${hasPassed ? 'Nothing differs from' : `${found} from`} what Gatework assumes.`);
  say(`By its prices this cost ${formatUsd(costUsd)}. The API states none, so compare that with your bill.`);
  if (json) printJson({ status: hasPassed ? 'passed' : 'failed', api, costUsd, checks });
  process.exitCode = hasPassed ? 0 : 1;
}
