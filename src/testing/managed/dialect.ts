import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { BetaManagedAgentsSessionAgent } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { toText } from '../../core/json.ts';
import { MOUNTS, OUTPUTS, TOOL_NAMES, toOwnName } from '../../runtimes/managed/conventions.ts';
import type { Container } from './container.ts';

// Scripts name tools and paths as Claude Code does. Here they become what a model that heeds its prompt would ask for.

type Input = Record<string, unknown>;
type Offer = { kind: 'built-in' | 'custom'; asks: boolean };

/** The agent's tools, by the service's names. */
export function listOffers({ tools }: BetaManagedAgentsSessionAgent): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const tool of tools) {
    if (tool.type === 'custom') offers.set(tool.name, { kind: 'custom', asks: false });
    if (tool.type !== 'agent_toolset_20260401') continue;
    for (const name of TOOL_NAMES.values()) {
      const { enabled, permission_policy } = tool.configs.find((one) => one.name === name) ?? tool.default_config;
      if (enabled) offers.set(name, { kind: 'built-in', asks: permission_policy.type === 'always_ask' });
    }
  }
  return offers;
}

export function describeTools(agent: BetaManagedAgentsSessionAgent): { name: string }[] {
  return [...listOffers(agent).keys(), ...(agent.multiagent ? ['Agent'] : [])].map((name) => ({
    name: toOwnName(name),
  }));
}

export function translateCall(container: Container, tool: string, input: Input): { name: string; input: Input } {
  if (tool === 'Skill')
    return { name: 'read', input: { file_path: `${MOUNTS.skills}/${toText(input.skill).split(':').at(-1)}/SKILL.md` } };
  const name = TOOL_NAMES.get(tool) ?? tool;
  const file_path = placePath(container, toText(input.file_path), name === 'write');
  switch (name) {
    case 'read': {
      const first = Number(input.offset ?? 1);
      const view_range = [first, input.limit ? first + Number(input.limit) - 1 : 0];
      return { name, input: input.offset || input.limit ? { file_path, view_range } : { file_path } };
    }
    case 'write':
      return { name, input: { ...input, file_path } };
    case 'edit': {
      if (!file_path.startsWith(`${MOUNTS.workspace}/`) || toText(input.file_path).startsWith('/mnt/'))
        return { name, input: { ...input, file_path } };
      const content = readFileSync(container.locate(file_path), 'utf8').replaceAll(toText(input.old_string), () =>
        toText(input.new_string),
      );
      return { name: 'write', input: { file_path: file_path.replace(MOUNTS.workspace, OUTPUTS), content } };
    }
    case 'glob':
    case 'grep':
      return { name, input: { pattern: input.pattern, path: placePath(container, toText(input.path), false) } };
    case 'bash': {
      const place = (path: string): string => (path.length > 1 ? placePath(container, path, false) : path);
      return { name, input: { command: toText(input.command).replace(/(?<![\w.:/-])\/[\w./-]*/g, place) } };
    }
    default:
      return { name, input };
  }
}

function placePath(container: Container, path: string, isWriting: boolean): string {
  if (path.startsWith('/')) return container.has(MOUNTS.granted + path) ? MOUNTS.granted + path : path;
  const [output, original] = [posix.join(OUTPUTS, path), posix.join(MOUNTS.workspace, path)];
  const isOutput = isWriting || !container.has(original) || (posix.normalize(path) !== '.' && container.has(output));
  return isOutput ? output : original;
}
