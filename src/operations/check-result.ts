import type { Json } from '../core/json.ts';
import type { Verdict } from '../core/run.ts';

export const CHECK_STATUSES = ['passed', 'unconfirmed', 'failed'] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

/** A figure that code could neither tie to its subject nor refute. */
export interface UnconfirmedFigure {
  where: string;
  /** The statement that contains `figure`. */
  claim: string;
  figure: string;
  reason: string;
}

export interface CheckResult extends Omit<Verdict, 'gate'> {
  id: Json;
  /** `unconfirmed` means that there is no finding, but some claim is unconfirmed. Only `passed` sets `passed`. */
  status: CheckStatus;
  unconfirmed: UnconfirmedFigure[];
  /** False for the model-free stage alone. */
  judged: boolean;
}

export function buildCheckResult(id: Json, decision: Omit<Verdict, 'gate' | 'passed'>, judged: boolean): CheckResult {
  const unconfirmedClaims = (decision.claims ?? []).filter(({ status }) => status === 'unconfirmed');
  const status = decision.findings.length > 0 ? 'failed' : unconfirmedClaims.length > 0 ? 'unconfirmed' : 'passed';
  const unconfirmed = unconfirmedClaims.flatMap(({ where, text, unconfirmed: figures = [] }) =>
    figures.map(({ figure, reason }) => ({ where, claim: text, figure, reason })),
  );
  return { id, status, passed: status === 'passed', ...decision, unconfirmed, judged };
}
