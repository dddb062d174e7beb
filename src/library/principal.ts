import { UsageError } from '../core/errors.ts';
import { type Nanos, parseUsd } from '../core/money.ts';
import {
  fitsNoTool,
  nameMcpTool,
  type Period,
  PRINCIPAL_ID,
  PRINCIPAL_TOOLS,
  type Principal,
} from '../core/principal.ts';
import { Secret, SHORTEST_SECRET } from '../core/secret.ts';
import { SHORTEST_KEY } from '../operations/credentials.ts';
import { mcpPattern } from '../workflow/fields.ts';
import { suggest } from '../workflow/suggest.ts';

/** Dollars, as `5` or `'5.00'`. */
export type Dollars = number | string;

/** One thing that a principal has. Printing it shows no key and no secret. */
export type Capability =
  | { kind: 'apiKey' | 'authToken' | 'secret'; secret: Secret }
  | { kind: 'mcpTools' | 'tools' | 'models' | 'approve'; names: string[] };

export interface PrincipalDefinition {
  id: string;
  /** Over all of its runs in this database. A single amount is its total. Without it, its caps stay as they are. */
  budget?: Dollars | Partial<Record<Period, Dollars>>;
  capabilities?: Capability[];
}

function requireValue(name: string, value: string | undefined, shortest: number): string {
  if (typeof value === 'string' && value.length >= shortest) return value;
  throw new UsageError(
    value ? `${name} is under ${shortest} characters, which is too short to be redacted.` : `${name} is empty.`,
  );
}

function requireTools(names: string[]): string[] {
  const unknown = names.find(fitsNoTool);
  if (unknown !== undefined)
    throw new UsageError(`There is no tool ${unknown}. ${suggest(unknown, PRINCIPAL_TOOLS, '')}`);
  return names;
}

export function anthropicKey(key: string | undefined): Capability {
  return { kind: 'apiKey', secret: new Secret('anthropicKey', requireValue('The key', key, 1), SHORTEST_KEY) };
}

export function anthropicToken(token: string | undefined): Capability {
  return { kind: 'authToken', secret: new Secret('anthropicToken', requireValue('The token', token, 1), SHORTEST_KEY) };
}

export function secret(name: string, value: string | undefined): Capability {
  return { kind: 'secret', secret: new Secret(name, requireValue(`The secret ${name}`, value, SHORTEST_SECRET)) };
}

/** `tool` is a name, or the start of one followed by `*`. */
export function mcpTool(server: string, tool: string): Capability {
  const name = nameMcpTool(server, tool);
  if (!mcpPattern.safeParse(name).success) throw new UsageError(`${name} cannot name tools. Only its end can be *.`);
  return { kind: 'mcpTools', names: [name] };
}

/** Only these built-in tools. Without this capability, any. */
export function builtInTools(...names: string[]): Capability {
  return { kind: 'tools', names };
}

/** Only these models. Without this capability, any. */
export function models(...names: string[]): Capability {
  return { kind: 'models', names };
}

/** A person must approve every call of these tools. */
export function approvalFor(...names: string[]): Capability {
  return { kind: 'approve', names: requireTools(names) };
}

export function toNanos(dollars: Dollars | undefined): Nanos | undefined {
  const nanos = dollars === undefined ? undefined : parseUsd(dollars);
  if (dollars !== undefined && nanos === undefined)
    throw new UsageError(`${dollars} is no budget. Give dollars, such as 5 or '0.50'.`);
  return nanos;
}

/** The part that is stored with a run, and the secrets, which are not. */
export function splitPrincipal({ id, budget, capabilities = [] }: PrincipalDefinition): {
  principal: Principal;
  given: [string, Secret][];
} {
  if (!PRINCIPAL_ID.test(id))
    throw new UsageError(`${JSON.stringify(id)} cannot be a principal's id. Use up to 64 letters, digits and . @ - _`);
  const { total, daily, monthly, ...others } =
    typeof budget === 'object' ? budget : ({ total: budget } as Partial<Record<Period, Dollars>>);
  if (Object.keys(others).length > 0)
    throw new UsageError(`A budget has total, daily and monthly, and no ${Object.keys(others)[0]}.`);
  const list = (kind: Capability['kind']): string[] | undefined => {
    const lists = capabilities.flatMap((one) => (one.kind === kind && 'names' in one ? [one.names] : []));
    return lists.length > 0 ? lists.flat() : undefined;
  };
  const principal: Principal = {
    id,
    caps: { total: toNanos(total), daily: toNanos(daily), monthly: toNanos(monthly) },
    keepsCaps: budget === undefined || undefined,
    models: list('models'),
    tools: list('tools'),
    mcpTools: list('mcpTools') ?? [],
    secrets: {},
    approve: list('approve') ?? [],
  };
  const given: [string, Secret][] = [];
  for (const capability of capabilities.filter((one) => 'secret' in one)) {
    const { name } = capability.secret;
    // No variable has such a name, so a worker that was not given the value cannot take its own for it.
    const variable = `${name}()`;
    if (capability.kind === 'secret') principal.secrets = { ...principal.secrets, [name]: variable };
    else principal.credential = { kind: capability.kind, variable };
    given.push([`${id} ${variable}`, capability.secret]);
  }
  return { principal, given };
}
