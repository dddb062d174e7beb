import { randomBytes } from 'node:crypto';
import { NotFoundError, PolicyError, UsageError } from '../core/errors.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { type Caller, SCOPES } from '../core/scopes.ts';
import { toTime } from '../core/text.ts';
import { hashOf } from '../store/blobs.ts';
import type { Db, TokenRow } from '../store/tables.ts';
import type { Backend } from './host.ts';

export interface TokenView extends Caller {
  id: string;
  createdAt: string;
  revokedAt?: string | undefined;
}

/** The only time that `token` is known. */
export type NewToken = TokenView & { token: string };

function viewToken(row: TokenRow): TokenView {
  return {
    id: row.id,
    name: row.name,
    principal: row.principal,
    scopes: JSON.parse(row.scopes_json),
    everyPrincipal: row.sees_all === 1,
    createdAt: toTime(row.created_at),
    expiresAt: toTime(row.expires_at),
    revokedAt: toTime(row.revoked_at),
  };
}

async function insertToken(
  tx: Db,
  caller: Caller,
  expiresAt: number | undefined,
  parentId?: string,
): Promise<NewToken> {
  if ((expiresAt ?? 0) > Date.UTC(9999, 0))
    throw new UsageError('That is too long for a token to last. Give it no expiry.');
  // With 256 random bits there is nothing to guess, so a fast hash is enough.
  const token = `gw_${randomBytes(32).toString('base64url')}`;
  const row = await tx
    .insertInto('tokens')
    .values({
      id: randomBytes(6).toString('hex'),
      hash: hashOf(token),
      name: caller.name,
      principal: caller.principal,
      scopes_json: JSON.stringify(SCOPES.filter((scope) => caller.scopes.includes(scope))),
      sees_all: caller.everyPrincipal ? 1 : 0,
      parent_id: parentId,
      created_at: Date.now(),
      expires_at: expiresAt,
    })
    .returningAll()
    .executeTakeFirstOrThrow();
  return { ...viewToken(row), token };
}

export function createToken(
  { store }: Backend,
  caller: Caller,
  expiresAt?: number,
  parentId?: string,
): Promise<NewToken> {
  return store.writeAlone(async (tx) => {
    const parent = tx
      .selectFrom('tokens')
      .select('revoked_at')
      .where('id', '=', parentId ?? '');
    if ((await parent.executeTakeFirst())?.revoked_at) throw new PolicyError('The token has just been revoked.');
    return insertToken(tx, caller, expiresAt, parentId);
  });
}

/** Only for a store that has never had a token, so that revoking them all does not bring a new one. */
export async function createFirstToken({ store }: Backend, name: string): Promise<NewToken | undefined> {
  const hasAny = (db: Db): Promise<unknown> => db.selectFrom('tokens').select('id').limit(1).executeTakeFirst();
  const caller = { name, principal: DEFAULT_PRINCIPAL.id, scopes: [...SCOPES], everyPrincipal: false };
  if (await hasAny(store.db)) return undefined;
  return store.writeAlone(async (tx) => ((await hasAny(tx)) ? undefined : insertToken(tx, caller, undefined)));
}

/** `undefined` for one that is unknown, revoked or expired. */
export async function findToken({ store }: Backend, token: string): Promise<TokenView | undefined> {
  const row = await store.db.selectFrom('tokens').selectAll().where('hash', '=', hashOf(token)).executeTakeFirst();
  const isGood = row?.revoked_at === null && (row.expires_at === null || row.expires_at > Date.now());
  return isGood ? viewToken(row) : undefined;
}

/** Oldest first. With a `principal`, only those that reach no further than its own runs. */
export async function listTokens({ store }: Backend, principal?: string): Promise<TokenView[]> {
  const rows = await store.db.selectFrom('tokens').selectAll().orderBy('created_at').execute();
  return rows.filter((row) => principal === undefined || (row.principal === principal && !row.sees_all)).map(viewToken);
}

/** The tokens that it made go with it. */
export async function revokeToken(backend: Backend, id: string, principal?: string): Promise<TokenView> {
  const found = (await listTokens(backend, principal)).find((token) => token.id === id);
  if (!found) throw new NotFoundError('There is no token with that id.');
  const now = Date.now();
  await backend.store.writeAlone(async (tx) => {
    for (let ids = [id]; ids.length > 0;) {
      await tx
        .updateTable('tokens')
        .set({ revoked_at: now })
        .where('id', 'in', ids)
        .where('revoked_at', 'is', null)
        .execute();
      ids = (await tx.selectFrom('tokens').select('id').where('parent_id', 'in', ids).execute()).map(
        (child) => child.id,
      );
    }
  });
  return { ...found, revokedAt: found.revokedAt ?? toTime(now) };
}
