import { z } from 'zod';
import { DEFAULT_PRINCIPAL, matchesTool, mayUseModel, mayUseTool, type Principal } from '../core/principal.ts';
import { listAgentsOf, listLeadsOf, listSecretsOf, type Workflow } from '../core/workflow.ts';
import { listOf, mcpPattern, money, text, toolPattern, variableName } from './fields.ts';
import type { Loading } from './loading.ts';
import type { Path } from './source.ts';

/** These are Gatework's own, and no workflow is given them. */
export const NEVER_SECRETS = /^(ANTHROPIC_|GATEWORK_|CLAUDE)/;

export const principalSchema = z
  .strictObject({
    apiKey: variableName.describe('The name of the variable that holds its API key. Never the key itself.'),
    authToken: variableName.describe('The name of the variable that holds its bearer token. Never the token itself.'),
    budget: z
      .union([
        money('A cap over all of its runs.').transform((total) => ({ total })),
        z
          .strictObject({
            total: money('Over all time.'),
            daily: money('For a UTC day.'),
            monthly: money('For a UTC month.'),
          })
          .partial(),
      ])
      .describe('Its caps in dollars, such as { daily: 5, monthly: 50, total: 200 }.'),
    models: listOf(text).describe('The models that its agents may use. By default any.'),
    tools: listOf(z.string().regex(/^[A-Z]\w+$/)).describe(
      'The built-in tools that they may use, such as [Read]. By default any.',
    ),
    mcpTools: listOf(mcpPattern).describe(
      'The MCP tools that they may use, such as [mcp__crm__read_*]. By default none.',
    ),
    secrets: z
      .union([listOf(variableName), z.record(variableName, variableName)])
      .describe('The secrets that it may use: a list of variables, or a map from each name to its own variable.'),
    approve: listOf(toolPattern).describe('Tools whose every call a person must approve.'),
  })
  .partial()
  .refine(({ apiKey, authToken }) => !(apiKey && authToken), 'Give apiKey or authToken, not both.');

/** The default principal keeps every MCP tool and secret that its entry does not narrow. Any other has only those named. */
export function toPrincipal(
  id: string,
  entry: z.infer<typeof principalSchema>,
  models: string[] | undefined,
): Principal {
  const { apiKey, authToken, budget = {}, tools, mcpTools, secrets, approve = [] } = entry;
  const isDefault = id === DEFAULT_PRINCIPAL.id;
  const variable = apiKey ?? authToken;
  return {
    id,
    credential: variable ? { kind: apiKey ? 'apiKey' : 'authToken', variable } : undefined,
    caps: budget,
    models,
    tools,
    mcpTools: mcpTools ?? (isDefault ? ['*'] : []),
    secrets: Array.isArray(secrets)
      ? Object.fromEntries(secrets.map((name) => [name, name]))
      : (secrets ?? (isDefault ? undefined : {})),
    approve,
  };
}

/** Reports all that the workflow would grant beyond what the principal has. */
export function checkAgainstPrincipal({ source, settings }: Loading, workflow: Workflow, principal: Principal): void {
  const refuse = (path: Path, what: string, key: string): void =>
    source.report(
      path,
      `The principal ${principal.id} may not use ${what}.`,
      `Remove it, or add it to that principal's ${key}.`,
    );
  const used = new Set(workflow.steps.flatMap(listAgentsOf));
  const leads = new Set(workflow.steps.flatMap(listLeadsOf));
  for (const { name, model, inheritsModel, tools } of workflow.agents.filter((agent) => used.has(agent.name))) {
    const usesOwnModel = !inheritsModel || leads.has(name);
    if (usesOwnModel && !mayUseModel(principal, model)) refuse(['agents', name, 'model'], model, 'models');
    // A pattern is narrowed to what the principal has, so it need only overlap.
    for (const tool of tools.filter(
      (pattern) => !mayUseTool(principal, pattern) && !principal.mcpTools.some((own) => matchesTool([pattern], own)),
    ))
      refuse(['agents', name, 'tools'], tool, tool.startsWith('mcp__') ? 'mcpTools' : 'tools');
  }

  const others = [...settings.principals.values()].filter(({ id }) => id !== principal.id);
  const reserved = new Set([
    principal.credential?.variable,
    ...others.flatMap(({ credential, secrets = {} }) => [
      credential?.variable,
      ...Object.entries(secrets).flatMap(([name, variable]) => (name === variable ? [] : variable)),
    ]),
  ]);
  for (const step of workflow.steps) {
    if (step.kind === 'prompt' && step.delegation && !mayUseTool(principal, 'Agent'))
      refuse(['steps', step.name, 'delegates'], 'Agent', 'tools');
    for (const name of listSecretsOf(workflow, step)) {
      const path = ['steps', step.name];
      const variable = principal.secrets ? Object.hasOwn(principal.secrets, name) && principal.secrets[name] : name;
      if (!variable) refuse(path, `the secret ${name}`, 'secrets');
      else if (
        [name, variable].some((one) => NEVER_SECRETS.test(one)) ||
        (reserved.has(variable) && !principal.secrets) ||
        variable === principal.credential?.variable
      )
        source.report(
          path,
          `${name} cannot be a secret of this workflow.`,
          "It is Gatework's own, or another principal's.",
        );
    }
  }
}
