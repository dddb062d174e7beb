import type { PromptStep } from '../core/workflow.ts';
import type { LoadedAgent } from './agents.ts';
import type { Loading } from './loading.ts';
import type { StepEntry } from './schema.ts';

const DEFAULT_MOST = 20;

export function loadDelegation(
  { source }: Loading,
  name: string,
  { delegates, maxDelegations }: StepEntry,
  agents: Map<string, LoadedAgent>,
): PromptStep['delegation'] {
  if (!delegates?.length) {
    if (maxDelegations !== undefined)
      source.report(['steps', name, 'maxDelegations'], 'maxDelegations has no use without delegates.', 'Remove it.');
    return undefined;
  }
  const members = [...new Set(delegates)].map((member) => ({
    name: member,
    description: agents.get(member)?.description ?? '',
  }));
  return { agents: members, most: maxDelegations ?? DEFAULT_MOST };
}
