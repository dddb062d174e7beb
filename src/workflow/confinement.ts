import { type Confinement, listAgentsOf, type Step } from '../core/workflow.ts';
import type { LoadedAgent } from './agents.ts';
import { refuseIfForbidden } from './gates.ts';
import { type Loading, readMounts } from './loading.ts';
import type { StepEntry } from './schema.ts';
import type { Path } from './source.ts';

/** An agent with Bash is confined, with its checks, and so is whatever asks to be or is granted a network or a mount. */
export function decideConfinement(
  loading: Loading,
  step: Step,
  entry: StepEntry,
  agents: Map<string, LoadedAgent>,
): Pick<Step, 'confinement' | 'sandboxWaiver'> {
  const stepPath = ['steps', step.name];
  let sandboxWaiver: string | undefined;
  const isWaived = (sandbox: StepEntry['sandbox'], path: Path, networkPath: Path | undefined): boolean => {
    if (typeof sandbox !== 'object') return false;
    sandboxWaiver = sandbox.waive;
    refuseIfForbidden(loading, 'sandbox', [...path, 'sandbox']);
    if (networkPath)
      loading.source.report(
        [...networkPath, 'network'],
        'network cannot hold where the sandbox is waived.',
        'Remove one of the two.',
      );
    return true;
  };

  const confined = listAgentsOf(step).flatMap((name) => {
    const { agent, sandbox } = agents.get(name) ?? {};
    const path = ['agents', name];
    const hasBash = agent?.tools.includes('Bash');
    if (!agent || !(hasBash || sandbox === true || entry.sandbox === true)) return [];
    // All that runs here for a managed agent is its checks.
    if (agent.runtime === 'managed' && !step.gates.checks.some((check) => typeof check === 'string')) return [];
    return isWaived(
      entry.sandbox ?? sandbox,
      entry.sandbox ? stepPath : path,
      hasBash && agent.network ? path : undefined,
    )
      ? []
      : agent;
  });
  const isAsked = Boolean(entry.sandbox === true || entry.network || entry.mounts);
  const confinement: Confinement = {
    agents: confined.map(({ name }) => name),
    commands: isAsked && !isWaived(entry.sandbox, stepPath, entry.network && stepPath),
    network: entry.network ?? [],
    mounts: readMounts(loading, entry.mounts, stepPath),
  };
  return {
    confinement: confinement.commands || confinement.agents.length > 0 ? confinement : undefined,
    sandboxWaiver,
  };
}
