import { mkdir, readFile, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Evidence } from '../core/evidence.ts';
import { serverOf } from '../core/principal.ts';
import type { Agent, McpServer } from '../core/workflow.ts';
import type { Limits, Premises, Quarters } from '../runtimes/runtime.ts';
import type { Bounds } from '../sandbox/enclosure.ts';
import { followLinks } from '../sandbox/paths.ts';
import { hashOf } from '../store/blobs.ts';
import type { Grants } from '../tools/grants.ts';
import { ServedTools, serveCode, type ToolServer } from '../tools/served-tools.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { SECRET_IN_HEADER } from '../workflow/mcp.ts';
import { skillsPartOf, WORKFLOW_PART } from '../workflow/snapshot.ts';
import { render } from '../workflow/templates.ts';
import type { Attempt, Site } from './attempt.ts';
import type { Speaker } from './converse.ts';
import {
  buildEnvironment,
  buildReach,
  copySnapshot,
  idempotencyKeyOf,
  listReadable,
  revealSecrets,
} from './environment.ts';

const CANNOT_ASK = { isGiven: false, by: 'A person', reason: 'a run that a program has opened cannot wait for one.' };

type OwnGrants = Omit<Grants, 'principal' | 'workspace' | 'home'>;

/** An agent's folders beside the workspace. */
export interface OwnFolders {
  home: string;
  skills: string | undefined;
  scripts: string | undefined;
}

export async function preparePremises(attempt: Attempt, agent: Agent, speaker: Speaker): Promise<Premises> {
  const { run, step, workspace } = attempt;
  const { role, thread, evidence, team, headStart } = speaker;
  await workspace.open();
  const folders = headStart?.unusedFolders ?? (await openOwnFolders(attempt, agent, thread.name));
  const quarters = await describeQuarters(attempt, agent, speaker, thread.state.sessionId, folders);
  const { tools } = quarters.grants;
  const toolbox = buildToolbox(attempt, evidence, quarters.grants);
  const servers = new Map<string, ToolServer>();
  for (const server of run.workflow.mcp?.filter(({ name }) => tools.some((tool) => serverOf(tool) === name)) ?? [])
    servers.set(server.name, await toToolServer(attempt, server));
  return {
    toolbox,
    journal: attempt.journal,
    served: new ServedTools(servers, toolbox, idempotencyKeyOf(attempt)),
    workspace,
    quarters,
    bounds: buildBounds(attempt, toolbox, quarters.limits),
    hooks: run.program.hooks,
    team,
    once: role === 'agent' && (step.once ?? false),
    process: headStart?.takeProcess(),
  };
}

export async function openOwnFolders(site: Site, agent: Agent, thread: string): Promise<OwnFolders> {
  const home = await site.workspace.openScratch(`${thread}-home`);
  const skills =
    agent.skills.length > 0 ? await copySnapshot(site, `${thread}-skills`, skillsPartOf(agent.name)) : undefined;
  if (skills) {
    // Published skills name their own scripts by where Claude Code installs them.
    await mkdir(join(home, '.claude'));
    await symlink(join(skills, 'skills'), join(home, '.claude', 'skills'));
  }
  const scripts = agent.tools.includes('Bash')
    ? await copySnapshot(site, `${thread}-files`, site.step.within?.part ?? WORKFLOW_PART)
    : undefined;
  return { home, skills, scripts };
}

export async function describeQuarters(
  site: Site,
  agent: Agent,
  { role, team }: Pick<Speaker, 'role' | 'team'>,
  sessionId: string,
  { home, skills, scripts }: OwnFolders,
): Promise<Quarters> {
  const { run, step } = site;
  const tools = [
    ...new Set([
      ...agent.tools,
      ...(team
        ? ['Agent', ...team.delegates.flatMap((one) => (one.isApart && agent.runtime !== 'managed' ? [] : one.tools))]
        : []),
    ]),
  ];
  const grants = completeGrants(site, {
    tools: skills ? [...tools, 'Skill'] : tools,
    approve: agent.approve ?? [],
    skills,
    overflow: join(home, 'projects', 'gatework', sessionId),
    readable: listReadable(site, agent.mounts),
    published: await followLinks(dirname(run.artifactsDir)),
    network: agent.network,
  });
  const own = step.kind === 'prompt' ? step : undefined;
  const declared = {
    env: { ...agent.env, ...own?.env },
    secrets: [...(agent.secrets ?? []), ...((role === 'agent' && own?.secrets) || [])],
  };
  const isConfined = step.confinement?.agents.includes(agent.name) ?? false;
  return {
    grants,
    home,
    env: { ...buildEnvironment(site, declared), ...(scripts ? { GATEWORK_WORKFLOW_DIR: scripts } : {}) },
    limits: decideLimits(site, grants, isConfined, [home, skills ?? [], scripts ?? []].flat()),
  };
}

function completeGrants({ run, workspace }: Site, grants: OwnGrants): Grants {
  return { ...grants, principal: run.principal, workspace: workspace.path, home: run.home };
}

export function buildToolbox(attempt: Attempt, evidence: Evidence[], grants: OwnGrants): Toolbox {
  const { workspace, journal, checkpoint } = attempt;
  const findAuthor = async (path: string): Promise<string | undefined> => {
    const [author, entry] = [attempt.commandMade(path), workspace.base.get(path)];
    if (author === undefined || entry?.kind !== 'file') return undefined;
    return hashOf(await readFile(join(workspace.path, path))) === entry.hash ? author : undefined;
  };
  return new Toolbox(
    completeGrants(attempt, grants),
    journal,
    evidence,
    findAuthor,
    attempt.step.kind === 'program' ? () => CANNOT_ASK : (subject) => checkpoint.get(`consent ${subject}`),
  );
}

/** `ownFolders` start with the process's home. With its sandbox waived, an agent with Bash is not held at all. */
export function decideLimits(
  { run }: Site,
  { tools, network, workspace, readable }: Grants,
  isConfined: boolean,
  ownFolders: string[],
): Limits | undefined {
  if (!isConfined && (tools.includes('Bash') || !tools.includes('WebFetch'))) return undefined;
  const walls = {
    writable: [workspace, ...ownFolders],
    readable,
    hidden: run.privateFolders,
    home: ownFolders[0] ?? workspace,
    hidesOwnEnvFiles: true,
  };
  return { domains: network ?? [], walls: isConfined ? walls : undefined };
}

export function buildBounds(attempt: Attempt, toolbox: Toolbox, limits: Limits | undefined): Bounds | undefined {
  const isFetching = (): boolean => !toolbox.grants.network && toolbox.isFetching;
  return limits && { reach: { ...buildReach(attempt, limits.domains), isFetching }, walls: limits.walls };
}

async function toToolServer(attempt: Attempt, server: McpServer): Promise<ToolServer> {
  const { run, scope, workspace } = attempt;
  if (server.kind === 'code')
    return serveCode(run.program.code?.get(run.workflow.name)?.tools.get(server.name) ?? {}, workspace.path);
  const { McpClient } = await import('../tools/mcp-client.ts');
  if (server.kind === 'stdio') {
    const argv = [server.command, ...server.args.map((argument) => render(argument, scope))];
    return new McpClient(
      server.name,
      { argv, cwd: server.folder, env: buildEnvironment(attempt, server) },
      server.timeoutMs,
    );
  }
  const secrets = revealSecrets(attempt, server.secrets);
  const headers = Object.entries(server.headers).map(([name, value]) => [
    name,
    value.replace(SECRET_IN_HEADER, (_, secret: string) => secrets[secret] ?? ''),
  ]);
  return new McpClient(
    server.name,
    { url: render(server.url, scope), headers: Object.fromEntries(headers) },
    server.timeoutMs,
  );
}
