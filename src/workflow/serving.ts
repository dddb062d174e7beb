import { resolve } from 'node:path';
import { z } from 'zod';
import type { JsonObject } from '../core/json.ts';
import { DEFAULT_PRINCIPAL } from '../core/principal.ts';
import { listOf, money, text, variableName } from './fields.ts';
import type { Source } from './source.ts';
import { suggest } from './suggest.ts';

const RUN_ENDINGS = ['passed', 'failed', 'waiting', 'over_budget', 'cancelled', 'paused'] as const;
const STEP_ENDINGS = ['passed', 'failed', 'waiting', 'skipped', 'cancelled'] as const;

/** Stands for what the variable holds. */
export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

const name = z.string().regex(/^[A-Za-z0-9][\w-]{0,63}$/, 'Use up to 64 letters, digits, - and _.');
const webAddress = z.url({ protocol: /^https?$/ });

const registration = z
  .union([
    text.transform((file) => ({ file })),
    z.strictObject({
      file: text.describe('The workflow file.'),
      script: text.optional().describe('A script for the scripted model, which then answers in place of Claude.'),
      principals: listOf(text).optional().describe('Who may start it. By default every principal.'),
      paths: listOf(text).optional().describe('The folders that a caller may give as path inputs. By default none.'),
    }),
  ])
  .describe('A workflow file, or { file, script, principals, paths }.');

const schedule = z
  .strictObject({
    cron: text.describe('When, such as "0 6 * * mon". Quote it.'),
    timezone: text.default('UTC').describe('A name such as Europe/Paris. By default UTC.'),
    workflow: text.describe('A name under workflows, or a file.'),
    inputs: (z.record(z.string(), z.json()) as z.ZodType<JsonObject>).default({}).describe("The workflow's inputs."),
    as: text.default(DEFAULT_PRINCIPAL.id).describe('The principal that its runs act as.'),
    budget: money("Each run's cap, in place of the file's.").optional(),
    overlap: z
      .enum(['skip', 'queue', 'replace', 'allow'])
      .default('skip')
      .describe('While its last run is still going: skip, queue, replace or allow.'),
    missed: z
      .enum(['latest', 'all', 'skip'])
      .default('latest')
      .describe('Of the ticks that no worker was there for: latest, all or skip.'),
  })
  .describe('A schedule is a map with cron and workflow.');

const webhook = z
  .strictObject({
    url: z
      .union([webAddress, z.string().startsWith('${')])
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it shows what to write.
      .describe('An http or https address, or "${NAME}" for the variable that holds one.'),
    secret: variableName
      .regex(/^(?!whsec_)/, 'Put the key in a variable, and give its name.')
      .optional()
      .describe('The name of the variable that holds its whsec_ key. Never the key itself.'),
    format: z.enum(['standard', 'slack']).default('standard').describe('standard or slack.'),
    runs: listOf(z.enum(RUN_ENDINGS))
      .default(['passed', 'failed', 'waiting', 'over_budget'])
      .describe(`The ends of a run to tell of, from ${RUN_ENDINGS.join(', ')}.`),
    steps: listOf(z.enum(STEP_ENDINGS))
      .default([])
      .describe(`The ends of a step to tell of, from ${STEP_ENDINGS.join(', ')}.`),
    principals: listOf(text).optional().describe("Only these principals' runs."),
    workflows: listOf(text).optional().describe('Only runs of the workflows with these names.'),
  })
  .describe('A webhook is a map with url and secret.');

const server = z
  .strictObject({
    url: webAddress.optional().describe('The address at which people reach the console, such as that of a proxy.'),
    hosts: listOf(text.transform((host) => host.replace(/(?<=[^:]):\d+$/, '')))
      .default([])
      .describe('Other host names that the server may be called by.'),
    mcpApproval: z.boolean().default(false).describe('Whether MCP clients may decide in place of a person.'),
  })
  .describe('Settings for serve and mcp: url, hosts and mcpApproval.');

export const servingShape = {
  workflows: z.record(name, registration).nullable().describe('The workflows that callers may start, by name.'),
  schedules: z.record(name, schedule).nullable().describe('Runs that serve starts by the clock, by name.'),
  webhooks: z.record(name, webhook).nullable().describe('Where to send word of runs, by name.'),
  server: server.nullable(),
};

export interface Registration {
  file: string;
  script?: string | undefined;
  principals?: string[] | undefined;
  paths?: string[] | undefined;
}
export type Schedule = z.infer<typeof schedule> & { name: string };
export type Webhook = z.infer<typeof webhook> & { name: string };

/** The settings for starting runs from afar and by the clock, and for telling of them. */
export interface Serving {
  /** `undefined` when the settings have no such key. */
  workflows: Map<string, Registration> | undefined;
  schedules: Schedule[];
  webhooks: Webhook[];
  server: z.infer<typeof server>;
}

type Entries = { [K in keyof typeof servingShape]?: z.infer<(typeof servingShape)[K]> | undefined };

export async function loadServing(source: Source, entries: Entries, principals: string[]): Promise<Serving> {
  const withNames = <T>(map: Record<string, T> | null | undefined): (T & { name: string })[] =>
    Object.entries(map ?? {}).map(([name, entry]) => ({ ...entry, name }));
  const serving: Serving = {
    workflows: entries.workflows === undefined ? undefined : new Map(Object.entries(entries.workflows ?? {})),
    schedules: withNames(entries.schedules),
    webhooks: withNames(entries.webhooks),
    server: entries.server ?? server.parse({}),
  };
  const known = [DEFAULT_PRINCIPAL.id, ...principals];
  const checkPrincipals = (path: string[], names: string[] = []): void => {
    for (const unknown of names.filter((one) => !known.includes(one)))
      source.report(path, `There is no principal named ${unknown}.`, suggest(unknown, known, ''));
  };
  for (const [name, entry] of serving.workflows ?? [])
    checkPrincipals(['workflows', name, 'principals'], entry.principals);
  for (const { name, format, secret, principals } of serving.webhooks) {
    checkPrincipals(['webhooks', name, 'principals'], principals);
    if (format === 'standard' && !secret)
      source.report(
        ['webhooks', name],
        'It needs a secret to sign with.',
        'Name the variable that holds one, as secret: NAME.',
      );
  }
  for (const entry of serving.schedules) {
    checkPrincipals(['schedules', entry.name, 'as'], [entry.as]);
    // As the command line would give them, so that the input's own type decides what 3.10 or 01234 is.
    for (const [key, value] of Object.entries(entry.inputs)) {
      const path = ['schedules', entry.name, 'inputs', key];
      if (typeof value === 'object') source.reportAlteredNumbers(path);
      else entry.inputs[key] = typeof value === 'string' ? value : (source.textAt(path) ?? value);
    }
    const fault = (await import('./cron.ts')).findCronFault(entry);
    if (fault) source.report(['schedules', entry.name, fault.key], fault.message, fault.hint);
  }
  return serving;
}

/** The entries under which the file that a run was started from is registered. */
export function findRegistrations(
  { workflows }: Serving,
  origin: { cwd: string; file: string } | undefined,
): Map<string, Registration> {
  const isOrigin = ({ file }: Registration): boolean =>
    origin !== undefined && resolve(origin.cwd, file) === resolve(origin.cwd, origin.file);
  return new Map([...(workflows ?? [])].filter(([, entry]) => isOrigin(entry)));
}
