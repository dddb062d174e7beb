import { ConflictError } from '@anthropic-ai/sdk';
import type { AgentCreateParams } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaCloudConfigParams } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { hashOf } from '../../store/blobs.ts';
import { type Context, findListed } from './context.ts';

/** What is saved at the service lasts, so it is found again by a hash of its definition, and made only once. */
type Saved = { id: string; metadata: Record<string, string> };

/** Short, since steps that wait on one lookup cannot each call it off. */
const timeout = 30_000;
const known = new WeakMap<object, Map<string, Promise<string>>>();

/** Each of the agent's versions can be changed in the Console but its first, which is the one that has this hash. */
export async function findAgent(
  context: Context,
  definition: AgentCreateParams,
): Promise<{ id: string; version: number }> {
  const { agents } = context.api;
  const id = await findOrCreate(
    context,
    definition,
    () => agents.list({}, { timeout }),
    (metadata) => agents.create({ ...definition, metadata }, { timeout }),
  );
  return { id, version: 1 };
}

export function findEnvironment(context: Context, config: BetaCloudConfigParams): Promise<string> {
  const { environments } = context.api;
  return findOrCreate(
    context,
    config,
    () => environments.list({}, { timeout }),
    (metadata) => environments.create({ name: `gatework-${metadata.gatework}`, config, metadata }, { timeout }),
  );
}

export function findMemoryStore(context: Context, owner: string[], description: string): Promise<string> {
  const { memoryStores } = context.api;
  return findOrCreate(
    context,
    owner,
    () => memoryStores.list({}, { timeout }),
    (metadata) => memoryStores.create({ name: 'gatework-notes', description, metadata }, { timeout }),
  );
}

/** Has all that is saved looked up afresh. */
export function forgetSaved({ pass }: Context): void {
  known.delete(pass.realm);
}

function findOrCreate(
  { pass }: Context,
  definition: object,
  list: () => AsyncIterable<Saved>,
  create: (metadata: { gatework: string }) => Promise<Saved>,
): Promise<string> {
  const gatework = hashOf(JSON.stringify(definition)).slice(0, 32);
  const find = (): Promise<Saved | undefined> => findListed(list(), ({ metadata }) => metadata.gatework === gatework);
  const lookUp = async (): Promise<string> => {
    try {
      return ((await find()) ?? (await create({ gatework }))).id;
    } catch (error) {
      // Another worker may have made it meanwhile.
      const made = error instanceof ConflictError ? await find() : undefined;
      if (made) return made.id;
      ids.delete(gatework);
      throw error;
    }
  };
  const ids = known.get(pass.realm) ?? new Map<string, Promise<string>>();
  const id = ids.get(gatework) ?? lookUp();
  known.set(pass.realm, ids.set(gatework, id));
  return id;
}
