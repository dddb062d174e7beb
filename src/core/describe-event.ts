import type { RunEvent } from './events.ts';
import { formatNanos } from './money.ts';
import { type Coverage, type Decision, formatFinding, type Verdict } from './run.ts';
import { count, formatDuration } from './text.ts';

const MOST_FINDINGS = 10;

/** Whether someone who watches a run wants this line. `logs` prints them all. */
export function isNews(event: RunEvent): boolean {
  if (event.type === 'gate.ended') return !event.passed || (event.gate !== 'output' && !event.waived);
  if (event.type === 'call.settled') return event.charge !== 'exact';
  return ![
    'step.drafted',
    'agent.prompted',
    'agent.replied',
    'command.exited',
    'call.held',
    'tool.call.post',
    'gate.started',
  ].includes(event.type);
}

export function describeCoverage(coverage: Coverage): string {
  const parts = Object.entries(coverage).flatMap(([status, claims]) => (claims > 0 ? `${claims} ${status}` : []));
  return parts.join(', ') || 'no claims';
}

export function describeDecision({ action, by, reason, replaced, retry }: Decision): string {
  const what = replaced ? `, who replaced ${replaced.join(', ')}` : retry ? `, who sent ${retry} back` : '';
  return `${action} by ${by}${what}${reason ? `: ${reason}` : ''}`;
}

function describeVerdict({ gate, passed, waived, broken, score, findings, coverage }: Verdict): string {
  if (waived) return `${gate} waived: ${waived}`;
  const mark = score === undefined ? '' : ` (${score}/10)`;
  if (passed) return `${gate} passed${mark}${coverage ? ` (${describeCoverage(coverage)})` : ''}`;
  return broken ? `${gate} could not decide` : `${gate} failed${mark} with ${count(findings.length, 'finding')}`;
}

/** One line, or several for a gate with findings. */
export function describeEvent(event: RunEvent): string | string[] {
  const withReason = (text: string, reason: string | undefined): string => (reason ? `${text}: ${reason}` : text);
  switch (event.type) {
    case 'run.started':
      return `started ${event.workflow} as ${event.principal ?? 'default'}${event.by ? `, for ${event.by},` : ''} with a cap of ${formatNanos(event.capNanos)}${event.scripted ? ', on a scripted model' : ''}`;
    case 'run.resumed':
      return `resumed with a cap of ${formatNanos(event.capNanos)}`;
    case 'run.paused':
      return `paused by ${event.by}`;
    case 'run.cancelled':
      return `cancelled by ${event.by}`;
    case 'run.revised':
      return `${event.reloaded ? 'reloaded' : 'revised'} by ${event.by}, to run ${event.steps.join(', ') || 'nothing'} again`;
    case 'run.ended':
      return withReason(`${event.status} after ${formatNanos(event.costNanos)}`, event.reason);
    case 'step.started':
      return `started${event.agent ? ` with ${event.agent}` : ''}${event.attempt > 1 ? `, attempt ${event.attempt}` : ''}`;
    case 'step.routed':
      return `goes to ${event.chain.join(', then ')} (${event.scores.map(({ agent, score }) => `${agent} ${Number(score.toFixed(2))}`).join(', ')})`;
    case 'step.rerouted':
      return `goes from ${event.from} to ${event.to}: ${event.reason}`;
    case 'step.continued':
      return 'carries on from its checkpoint';
    case 'step.told':
      return `was told by ${event.by}: ${event.text}`;
    case 'step.decided':
      return describeDecision(event);
    case 'step.expanded':
      return `has ${count(event.instances, 'instance')}`;
    case 'step.planned':
      return `planned ${event.steps.join(', ')}`;
    case 'step.drafted':
      return `draft ${event.exchange + 1} is kept`;
    case 'step.repairing':
      return `repair ${event.repair} of ${event.of}`;
    case 'step.retrying':
      return `retries in ${formatDuration(Math.max(0, event.retryAt - event.at))}: ${event.reason}`;
    case 'step.stopped':
      return `stopped: ${event.reason}`;
    case 'step.reopened':
      return 'reopened';
    case 'step.capped':
      return `now has a cap of ${formatNanos(event.capNanos)}`;
    case 'step.ended':
      return withReason(event.status, event.reason);
    case 'agent.prompted':
      return `${event.agent} was asked: ${event.text}`;
    case 'agent.replied':
      return `${event.agent} answered: ${event.text}`;
    case 'command.started':
      return `runs ${event.text}`;
    case 'command.exited':
      return withReason(`exited with ${event.exitCode}`, `${event.stdout.text} ${event.stderr.text}`.trim());
    case 'call.waiting':
      return event.retryAt
        ? `waits ${formatDuration(event.retryAt - event.at)} for a rate limit`
        : 'waits for other calls to settle, to stay under the cap';
    case 'call.held': {
      const lowered = event.maxTokens < event.askedTokens ? `, max_tokens lowered to ${event.maxTokens}` : '';
      return `holds ${formatNanos(event.holdNanos)} for ${event.model} (${event.role})${lowered}`;
    }
    case 'call.settled':
      return withReason(
        event.charge === 'rejected'
          ? 'call not charged'
          : `call cost ${formatNanos(event.costNanos)} (${event.charge})`,
        event.error,
      );
    case 'call.reused':
      return `reuses a reply that was already paid for (${event.role})`;
    case 'tool.call.pre':
      return `${event.delegate && !event.delegation ? `${event.delegate}: ` : ''}${event.tool} ${event.summary}`;
    case 'delegation.started':
      return `${event.delegation ? '' : `${event.agent} `}started: ${event.description}`;
    case 'delegation.ended':
      return withReason(`${event.delegation ? '' : `${event.agent} `}${event.status}`, event.reason);
    case 'session.attached':
      return `${event.isNew ? 'opened' : 'reattached to'} the managed session ${event.session}`;
    case 'session.interrupted':
      return `interrupted the managed session ${event.session}`;
    case 'session.graded':
      return withReason(`the service's grader said ${event.result}`, event.explanation);
    case 'tool.call.post':
      return `${event.tool} returned ${event.result.text}`;
    case 'tool.call.progress':
      return `${event.tool}: ${event.message}`;
    case 'tool.call.error':
      return `${event.tool} failed: ${event.error}`;
    case 'policy.violation':
      return `${event.tool} denied: ${event.reason}`;
    case 'sandbox.waived':
      return `sandbox waived: ${event.reason}`;
    case 'gate.started':
      return `gate ${event.gate} started`;
    case 'gate.retrying':
      return `gate ${event.gate} tries again: ${event.reason}`;
    case 'gate.ended':
      return [
        `gate ${describeVerdict(event)}`,
        ...event.findings
          .slice(0, MOST_FINDINGS)
          .flatMap((finding) => `- ${formatFinding(finding)}`.split('\n').slice(0, 4)),
      ];
    case 'artifact.skipped':
      return `did not keep ${event.path}: ${event.reason}`;
    case 'artifacts.published':
      return `published ${count(event.files, 'file')}`;
    case 'artifacts.copied':
      return `${event.by} copied ${count(event.files, 'file')} to ${event.to}`;
  }
}
