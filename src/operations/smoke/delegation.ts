import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { toText } from '../../core/json.ts';
import { formatUsd, type Nanos } from '../../core/money.ts';
import { clip, count } from '../../core/text.ts';
import type { WrittenWorkflow } from '../../workflow/schema.ts';
import { SETTINGS_FILE, type Settings } from '../../workflow/settings.ts';
import { createBackend, type Host } from '../host.ts';
import { prepareRun, startRun } from '../start-run.ts';
import { type RunView, viewRun } from '../view-run.ts';
import { workOnRun } from '../work-on-run.ts';
import { compare, type Observation } from './probe.ts';

const FILE = 'smoke.json';
const BIRD = 'bittern';
/** A rate limit would otherwise be waited out, however long. */
const LONGEST_RUN_MS = 5 * 60_000;

const WORKFLOW: WrittenWorkflow = {
  agents: {
    lead: { maxTokens: 4000, maxTurns: 4 },
    reader: { model: 'haiku', maxTurns: 4, tools: ['Read'], description: 'Reads files.' },
  },
  steps: {
    write: { run: `echo "The club's mascot is a ${BIRD}." > mascot.txt` },
    delegation: {
      needs: 'write',
      agent: 'lead',
      delegates: 'reader',
      maxDelegations: 2,
      prompt: "Have the reader read {{ workspace }}/mascot.txt. Then say in one sentence what the club's mascot is.",
      timeout: '3m',
      retry: { attempts: 1 },
      gates: { quality: { waive: 'One sentence has no quality to judge.' }, repairs: 1, timeout: '1m' },
    },
  },
};

/** A real run on the Agent SDK, in which the coordinator can learn the answer only from its delegate. */
export async function probeDelegation(
  host: Host,
  settings: Settings,
  capNanos: Nanos,
): Promise<Observation & { costUsd: number }> {
  const { steps, costUsd, estimatedUsd } = await runApart(host, settings, capNanos);
  const { status, reason, output, delegations = [] } = steps.delegation ?? {};
  const passed = delegations.find((one) => one.status === 'passed');
  const endings = delegations.map((one) => `${one.status}${one.reason ? ` (${one.reason})` : ''}`).join(', ');
  const seen = `${count(delegations.length, 'delegation')}${passed ? `, of ${passed.tokens} tokens` : ''}`;
  return {
    ...compare(seen, [
      [status === 'passed', `The coordinator's step is ${status}. ${reason ?? ''}`.trim()],
      [passed, `No delegate's answer passed: ${endings || 'the coordinator did not delegate'}.`],
      [!passed || passed.costUsd > 0, "The delegate's calls were not told apart from its coordinator's."],
      [
        status !== 'passed' || toText(output).toLowerCase().includes(BIRD),
        `The file's word did not reach the coordinator, which said: ${clip(toText(output), 200)}`,
      ],
      [!estimatedUsd, `${formatUsd(estimatedUsd ?? 0)} had to be estimated, since some call's usage was lost.`],
    ]),
    costUsd,
  };
}

/** In a folder and store of its own, with the operator's models and prices, and none of their principals or webhooks. */
async function runApart(given: Host, { judgeModel, aliases, prices }: Settings, capNanos: Nanos): Promise<RunView> {
  const cwd = await realpath(await mkdtemp(join(tmpdir(), 'gatework-smoke-')));
  const host = {
    ...given,
    cwd,
    home: join(cwd, 'home'),
    artifactsRoot: join(cwd, 'artifacts'),
    databaseUrl: undefined,
    isTransient: true,
  };
  try {
    await writeFile(
      join(cwd, SETTINGS_FILE),
      JSON.stringify({ judge: judgeModel, models: Object.fromEntries(aliases), prices }),
    );
    await writeFile(join(cwd, FILE), JSON.stringify(WORKFLOW));
    const prepared = await prepareRun(host, { file: FILE, inputs: {}, capNanos });
    const backend = await createBackend(host);
    try {
      await startRun(host, backend, prepared);
      await workOnRun(host, backend, prepared.id, { halt: AbortSignal.timeout(LONGEST_RUN_MS) });
      return await viewRun(backend, prepared.id);
    } finally {
      await backend.close();
    }
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
