import type { ReactNode } from 'react';
import type { StepStatus } from '../../../src/core/run.ts';
import { percent } from './format.ts';
import { toneOf } from './status.tsx';

const ORDER: StepStatus[] = ['passed', 'failed', 'waiting', 'running', 'skipped', 'cancelled'];

/** The figures always stand beside these as text. */
export function CapMeter({ spent, cap, held = 0 }: { spent: number; cap: number; held?: number }): ReactNode {
  const used = (spent + held) / cap;
  return (
    <span className="meter" data-tone={used >= 0.95 ? 'bad' : used >= 0.75 ? 'warn' : 'accent'}>
      {spent > 0 && <i style={{ width: percent(spent, cap) }} />}
      {held > 0 && <i className="held" style={{ width: percent(held, cap) }} />}
    </span>
  );
}

export function ProgressMeter({ steps }: { steps: { status: StepStatus }[] }): ReactNode {
  return (
    <span className="meter">
      {ORDER.map((status) => {
        const { length } = steps.filter((step) => step.status === status);
        return (
          length > 0 && <i key={status} data-tone={toneOf(status)} style={{ width: percent(length, steps.length) }} />
        );
      })}
    </span>
  );
}
