import { createHash } from 'node:crypto';
import { isObject, tryParseJson } from '../core/json.ts';
import { streamBlob } from '../store/blobs.ts';
import { chainEvent, readEventRows } from '../store/events.ts';
import type { Db, EventRow } from '../store/tables.ts';
import type { Backend } from './host.ts';
import { requireRun } from './lookup.ts';

const PAGE = 1000;

export interface Audit {
  id: string;
  /** How many events are sound, counting from the first. */
  events: number;
  /** The hash of the last of those. Kept somewhere else, it vouches for all of them. */
  head: string;
  fault?: string | undefined;
}

/** Checks each run's chain and the long texts that it names. With no ids, every run's. `anchors` are heads noted earlier. */
export async function verifyStore({ store: { db } }: Backend, ids: string[], anchors: Set<string>): Promise<Audit[]> {
  const audits: Audit[] = [];
  for (const id of await listIds(db, ids)) {
    const { last_event: expected } = await requireRun(db, id);
    const audit: Audit = { id, events: 0, head: '' };
    for await (const row of listRows(db, id)) {
      audit.fault = (await findAlteredText(db, row)) ?? extend(audit, row, anchors);
      if (audit.fault) break;
    }
    if (audit.events < expected) audit.fault ??= `Event ${audit.events + 1} has been removed.`;
    audits.push(audit);
  }
  return audits;
}

/** One line of JSON for each event, with all that is needed to check the chain. */
export async function* exportLog({ store: { db } }: Backend, ids: string[]): AsyncGenerator<string> {
  for (const id of await listIds(db, ids)) {
    await requireRun(db, id);
    for await (const { seq, at, step_id: step, type, body_json, hash } of listRows(db, id))
      yield `${JSON.stringify({ run: id, seq, at, step, type, body: tryParseJson(body_json) ?? body_json, hash })}\n`;
  }
}

/** Checks what `exportLog` gave. An export does not say where it ends, so only an anchor shows that its end is there. */
export async function verifyExport(lines: AsyncIterable<string>, anchors: Set<string>): Promise<Audit[]> {
  const audits = new Map<string, Audit>();
  let number = 0;
  for await (const line of lines) {
    number++;
    if (!line.trim()) continue;
    const event = tryParseJson(line.trim());
    if (!isObject(event) || typeof event.run !== 'string')
      return [...audits.values(), { id: `line ${number}`, events: 0, head: '', fault: 'It is no event.' }];
    const { run, seq, at, step, type, body, hash } = event;
    const audit = audits.get(run) ?? { id: run, events: 0, head: '' };
    audits.set(run, audit);
    audit.fault ??= extend(
      audit,
      { run_id: run, seq, at, step_id: step, type, body_json: JSON.stringify(body), hash } as EventRow,
      anchors,
    );
  }
  return [...audits.values()];
}

/** Takes the event into the audit and crosses it off `anchors`, or says what is wrong with it. */
function extend(audit: Audit, row: EventRow, anchors: Set<string>): string | undefined {
  if (row.seq !== audit.events + 1) return `Event ${audit.events + 1} has been removed or moved.`;
  if (chainEvent(audit.head, row) !== row.hash) return `Event ${row.seq} has been edited.`;
  Object.assign(audit, { events: row.seq, head: row.hash });
  anchors.delete(row.hash);
  return undefined;
}

async function findAlteredText(db: Db, { seq, body_json }: EventRow): Promise<string | undefined> {
  for (const [, hash = ''] of body_json.matchAll(/(?<!\\)"blob":"([0-9a-f]{64})"/g)) {
    const found = createHash('sha256');
    const isThere = await db
      .selectFrom('blobs')
      .select('part')
      .where('hash', '=', hash)
      .where('part', '=', 0)
      .executeTakeFirst();
    if (isThere) for await (const part of streamBlob(db, hash)) found.update(part);
    if (found.digest('hex') !== hash) return `The full text of event ${seq} has been edited or removed.`;
  }
  return undefined;
}

async function listIds(db: Db, ids: string[]): Promise<string[]> {
  return ids.length > 0
    ? ids
    : (await db.selectFrom('runs').select('id').orderBy('started_at').execute()).map(({ id }) => id);
}

async function* listRows(db: Db, id: string): AsyncGenerator<EventRow> {
  for (let seq = 0, isLast = false; !isLast;) {
    const rows = await readEventRows(db, id, seq, PAGE);
    yield* rows;
    seq = rows.at(-1)?.seq ?? seq;
    isLast = rows.length < PAGE;
  }
}
