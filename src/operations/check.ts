import { AttemptError, UsageError } from '../core/errors.ts';
import type { Nanos } from '../core/money.ts';
import { checkFacts } from '../gates/facts/facts.ts';
import { type Case, type CheckSource, findSourcesError, toCase } from './check-cases.ts';
import type { Judges } from './check-judges.ts';
import { buildCheckResult, type CheckResult } from './check-result.ts';
import type { Host } from './host.ts';

/** The facts gate by itself. A judge that keeps failing fails the case. A spent cap or a bad key throws. */
export async function checkCase({ id, document, sources }: Case, judges: Judges | undefined): Promise<CheckResult> {
  const judged = judges !== undefined;
  try {
    const decision = await checkFacts(
      [document],
      sources,
      judges && { consult: judges.consult, votes: 1, memory: new Map() },
    );
    return buildCheckResult(id, decision, judged);
  } catch (error) {
    if (!(error instanceof AttemptError) || error.kind === 'permanent') throw error;
    return buildCheckResult(id, { findings: [{ message: error.message }], broken: true }, judged);
  }
}

/** With no `capNanos` there is no judge. */
export async function checkTexts(
  host: Host,
  text: string,
  sources: CheckSource[],
  capNanos: Nanos | undefined,
): Promise<CheckResult> {
  const sourcesError = findSourcesError(sources);
  if (sourcesError) throw new UsageError(sourcesError);
  const judges =
    capNanos === undefined ? undefined : await (await import('./check-judges.ts')).openJudges(host, capNanos);
  return checkCase(toCase('text', text, sources), judges).finally(() => judges?.close());
}
