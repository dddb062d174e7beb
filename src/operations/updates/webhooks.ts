import { unescape as unescapeQuery } from 'node:querystring';
import pMap from 'p-map';
import { Webhook as Signer } from 'standardwebhooks';
import { principalOf } from '../../budget/payer.ts';
import { codeOf, UsageError } from '../../core/errors.ts';
import type { RunEvent } from '../../core/events.ts';
import { Secret } from '../../core/secret.ts';
import { clip, toTime } from '../../core/text.ts';
import { hashOf } from '../../store/blobs.ts';
import { readDefinition } from '../../store/definitions.ts';
import { readEvents } from '../../store/events.ts';
import { inBatches, type Store } from '../../store/store.ts';
import type { Db, DeliveryRow, RunRow } from '../../store/tables.ts';
import { findRegistrations, type Schedule, type Serving, VARIABLE, type Webhook } from '../../workflow/serving.ts';
import type { Host } from '../host.ts';
import { EVENT_PAGE, enrol, listBehind, moveCursor } from './listeners.ts';
import { composeNotice, type Ending, isWanted, type Notice, toSlack } from './notices.ts';

const TIMEOUT_MS = 15_000;
/** A sender that has not reported by then is taken for dead. */
const CLAIM_MS = TIMEOUT_MS + 5000;
const RETRY_SECONDS = [5, 30, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];
const MOST_AT_ONCE = 8;
const BATCH = 64;

export interface Target {
  url: URL;
  authorization: string | undefined;
  signer: Signer | undefined;
}

export interface DeliveryView {
  id: string;
  webhook: string;
  type: string;
  run?: string | undefined;
  at: string;
  status: 'pending' | 'delivered' | 'failed';
  attempts: number;
  retryAt?: string | undefined;
  error?: string | undefined;
}

/** Throws unless this machine has the variables that the webhook names. */
export function findTarget({ env }: Host, { name, url, secret }: Webhook): Target {
  const read = (variable: string): string => {
    const value = env[variable]?.trim();
    if (!value) throw new UsageError(`The webhook ${name} needs ${variable}, which is not set.`);
    return new Secret(variable, value).reveal();
  };
  const address = URL.parse(url.replace(VARIABLE, (_, variable) => read(variable)));
  if (!address || !/^https?:$/.test(address.protocol))
    throw new UsageError(`The url of the webhook ${name} is not an http or https address.`);
  const { username, password } = address;
  const login = (username || password) && Buffer.from(unescapeQuery(`${username}:${password}`)).toString('base64');
  Object.assign(address, { username: '', password: '' });
  const key = secret && read(secret);
  if (key && !/^(whsec_)?[A-Za-z0-9+/]{32,}={0,2}$/.test(key))
    throw new UsageError(`${secret} is not a signing key. Make one with: echo whsec_$(openssl rand -base64 32)`);
  return {
    url: address,
    authorization: login ? `Basic ${login}` : undefined,
    signer: key ? new Signer(key) : undefined,
  };
}

/** `key` tells this news from any other. */
function toDelivery(webhook: Webhook, notice: Notice, key: unknown[]): Omit<DeliveryRow, 'attempts' | 'error'> {
  const at = Date.parse(notice.timestamp);
  return {
    id: `msg_${hashOf(JSON.stringify([webhook.name, ...key])).slice(0, 32)}`,
    run_id: notice.data.run ?? null,
    principal: notice.data.principal,
    webhook: webhook.name,
    type: notice.type,
    at,
    body_json: JSON.stringify(webhook.format === 'slack' ? toSlack(notice) : notice),
    due_at: at,
  };
}

/** Turns what has been logged into deliveries. A cursor moves in the same transaction, so each is made once. */
export async function queueNotices(store: Store, serving: Serving, webhook: Webhook): Promise<void> {
  const listener = `webhook ${webhook.name}`;
  const since = await enrol(store, listener);
  const isEnding = (event: RunEvent): event is Ending =>
    event.at >= since &&
    ((event.type === 'run.ended' && webhook.runs.some((status) => status === event.status)) ||
      (event.type === 'step.ended' && webhook.steps.some((status) => status === event.status)));
  const queuePage = async (run: RunRow, afterSeq: number): Promise<number | undefined> => {
    const events = await readEvents(store.db, run.id, afterSeq, EVENT_PAGE);
    const endings = events.filter(isEnding);
    const origin =
      endings.length > 0 && webhook.workflows ? (await readDefinition(store.db, run.id)).origin : undefined;
    const names = [run.workflow_name, ...findRegistrations(serving, origin).keys()];
    const rows: ReturnType<typeof toDelivery>[] = [];
    for (const event of isWanted(webhook, principalOf(run.payer), names) ? endings : []) {
      const notice = await composeNotice(store.db, run, event, serving.server.url);
      rows.push(toDelivery(webhook, notice, [run.id, run.started_at, event.seq]));
    }
    const seq = events.at(-1)?.seq ?? afterSeq;
    return store.forRun(run.id).write(async (tx) => {
      if (!(await moveCursor(tx, run.id, listener, afterSeq, seq))) return undefined;
      for (const batch of inBatches(rows)) await tx.insertInto('deliveries').values(batch).execute();
      return events.length === EVENT_PAGE ? seq : undefined;
    });
  };
  for (const run of await listBehind(store, listener, since))
    for (let seq: number | undefined = run.cursor; seq !== undefined;) seq = await queuePage(run, seq);
}

/** For the transaction that records the tick. A workflow that cannot be loaded may have any name, so no filter by name holds. */
export async function queueFailedTick(
  tx: Db,
  { webhooks }: Serving,
  schedule: Schedule,
  dueAt: number,
  reason: string,
): Promise<void> {
  const { name, workflow, as: principal } = schedule;
  const data = { schedule: name, workflow, principal, status: 'failed', reason: clip(reason, 1000) };
  const notice = { type: 'schedule.failed', timestamp: toTime(Date.now()), data };
  for (const webhook of webhooks.filter(
    (one) => one.runs.includes('failed') && isWanted({ ...one, workflows: undefined }, principal, []),
  ))
    await tx
      .insertInto('deliveries')
      .values(toDelivery(webhook, notice, [name, dueAt]))
      .execute();
}

/** Makes one attempt at each delivery that is due, until one fails. Returns why it did. */
export async function sendDue(store: Store, name: string, target: Target): Promise<string | undefined> {
  let fault: string | undefined;
  const attempt = async (row: DeliveryRow): Promise<void> => {
    const update = (columns: Partial<DeliveryRow>, attempts: number): Promise<unknown> =>
      store
        .forRun(row.run_id ?? '')
        .write((tx) =>
          tx
            .updateTable('deliveries')
            .set(columns)
            .where('id', '=', row.id)
            .where('attempts', '=', attempts)
            .returning('id')
            .executeTakeFirst(),
        );
    const attempts = row.attempts + 1;
    if (fault || !(await update({ attempts, due_at: Date.now() + CLAIM_MS }, row.attempts))) return;
    const { error, isGone, waitSeconds = 0 } = await post(target, row);
    const seconds = RETRY_SECONDS[row.attempts];
    const isOver = !error || isGone || seconds === undefined;
    const dueAt = isOver
      ? null
      : Date.now() + Math.round(Math.max(seconds * (1 + Math.random() / 10), waitSeconds) * 1000);
    await update({ due_at: dueAt, error: error ?? null }, attempts);
    fault ??= error;
  };
  for (let more = true; more && !fault;) {
    const due = store.db
      .selectFrom('deliveries')
      .selectAll()
      .where('webhook', '=', name)
      .where('due_at', '<=', Date.now());
    const rows = await due.orderBy('due_at').limit(BATCH).execute();
    await pMap(rows, attempt, { concurrency: MOST_AT_ONCE });
    more = rows.length === BATCH;
  }
  return fault;
}

async function post(
  { url, authorization, signer }: Target,
  { id, body_json: body }: DeliveryRow,
): Promise<{ error?: string; isGone?: boolean; waitSeconds?: number }> {
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    ...(authorization && { authorization }),
    ...(signer && { 'webhook-signature': signer.sign(id, now, body) }),
  };
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel();
    if (response.ok) return {};
    const waitSeconds = Math.min(Number(response.headers.get('retry-after')) || 0, 86_400);
    return { error: `It answered ${response.status}.`, isGone: response.status === 410, waitSeconds };
  } catch (error) {
    // Callers read this, and a message could hold the address.
    const { name, cause } = error as Error;
    return { error: `It did not answer (${codeOf(cause) ?? name}).` };
  }
}

/** Newest first. */
export async function listDeliveries({ db }: Store, limit: number, principal?: string): Promise<DeliveryView[]> {
  let query = db.selectFrom('deliveries');
  if (principal !== undefined) query = query.where('principal', '=', principal);
  const rows = await query
    .select(['id', 'webhook', 'type', 'run_id', 'at', 'attempts', 'due_at', 'error'])
    .orderBy('at', 'desc')
    .limit(limit)
    .execute();
  return rows.map(({ run_id, at, due_at, error, ...row }) => ({
    ...row,
    run: run_id ?? undefined,
    at: toTime(at),
    status: due_at !== null ? 'pending' : error === null ? 'delivered' : 'failed',
    retryAt: toTime(due_at),
    error: error ?? undefined,
  }));
}
