import type { Selectable } from 'kysely';
import type { Evidence, Trail } from '../core/evidence.ts';
import type { StepKey } from '../core/run.ts';
import { redact, stringifyRedacted } from '../core/secret.ts';
import { putBlob, readBlob } from './blobs.ts';
import { prepare, prepareInsert } from './prepared.ts';
import { selectPassed } from './results.ts';
import type { Db, Tables } from './tables.ts';

const insertEvidence = prepareInsert('evidence', [
  'run_id',
  'step_id',
  'position',
  'kind',
  'tier',
  'origin_json',
  'made_by',
  'may_repeat',
  'hash',
]);

const selectTrails = prepare((db, { runId, name }: { runId: string; name: string }) =>
  selectPassed(db, runId, name)
    .crossJoin('evidence')
    .whereRef('evidence.run_id', '=', 'steps.run_id')
    .whereRef('evidence.step_id', '=', 'steps.id')
    .selectAll('evidence')
    .orderBy('position'),
);

/** Adds to a step's evidence, of which `stored` pieces are there already. */
export async function saveEvidence(tx: Db, step: StepKey, evidence: Evidence[], stored: number): Promise<void> {
  for (const [at, { kind, tier = 'primary', origin, madeBy, mayRepeat, text }] of evidence.entries()) {
    const hash = await putBlob(tx, step.runId, redact(text));
    insertEvidence(tx, [
      {
        run_id: step.runId,
        step_id: step.stepId,
        position: stored + at,
        kind,
        tier,
        origin_json: stringifyRedacted(origin),
        made_by: madeBy ?? null,
        may_repeat: mayRepeat === undefined ? null : redact(mayRepeat),
        hash,
      },
    ]);
  }
}

export async function countEvidence(db: Db, { runId, stepId }: StepKey): Promise<number> {
  const query = db.selectFrom('evidence').select(({ fn }) => fn.countAll<number>().as('pieces'));
  return (await query.where('run_id', '=', runId).where('step_id', '=', stepId).executeTakeFirstOrThrow()).pieces;
}

/** A step's own evidence so far, whether or not it has passed. */
export async function readOwnEvidence(db: Db, { runId, stepId }: StepKey): Promise<Evidence[]> {
  const query = db.selectFrom('evidence').selectAll().where('run_id', '=', runId).where('step_id', '=', stepId);
  return (await groupByStep(db, await query.orderBy('position').execute()))[0] ?? [];
}

/** The evidence of a passed step, or of each of its instances. */
export async function readTrails(db: Db, runId: string, name: string): Promise<Trail[]> {
  const rows = await selectTrails.all(db, { runId, name });
  return (await groupByStep(db, rows)).map((evidence) => ({ step: name, evidence }));
}

async function groupByStep(db: Db, rows: Selectable<Tables['evidence']>[]): Promise<Evidence[][]> {
  const texts = new Map<string, string>();
  const steps = new Map<string, Evidence[]>();
  for (const { step_id, kind, tier, origin_json, made_by, may_repeat, hash } of rows) {
    const text = texts.get(hash) ?? (await readBlob(db, hash)).toString();
    texts.set(hash, text);
    const evidence = steps.get(step_id) ?? [];
    const origin = JSON.parse(origin_json);
    evidence.push({ kind, tier, origin, text, madeBy: made_by ?? undefined, mayRepeat: may_repeat ?? undefined });
    steps.set(step_id, evidence);
  }
  return [...steps.values()];
}
