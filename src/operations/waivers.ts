import type { StepView } from './view-step.ts';

export interface WaiverView {
  what: string;
  reason: string;
  steps: string[];
}

/** What was waived in a run, once for each reason. */
export function listWaivers(
  steps: Record<string, Pick<StepView, 'gates' | 'sandboxWaived' | 'delegatesWaived'>>,
): WaiverView[] {
  const waivers = new Map<string, WaiverView>();
  for (const [id, { gates, sandboxWaived, delegatesWaived }] of Object.entries(steps)) {
    for (const { what, reason } of [
      ...gates.map(({ gate, waived }) => ({ what: `${gate} gate`, reason: waived })),
      { what: 'sandbox', reason: sandboxWaived },
      { what: 'gates on delegates', reason: delegatesWaived },
    ]) {
      if (!reason) continue;
      const waiver = waivers.get(`${what} ${reason}`) ?? { what, reason, steps: [] };
      waivers.set(`${what} ${reason}`, waiver);
      waiver.steps.push(id);
    }
  }
  return [...waivers.values()];
}
