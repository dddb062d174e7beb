import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDollarSign,
  CircleHelp,
  CirclePause,
  CircleSlash,
  CircleX,
  Clock,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Scale,
  TriangleAlert,
  Wrench,
} from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'accent' | 'plain';

/** Of runs, steps, delegations, claims, ticks and deliveries. Each has an icon, so that none rests on colour. */
const LOOKS = {
  passed: ['good', CircleCheck],
  delivered: ['good', CircleCheck],
  started: ['good', CircleCheck],
  verified: ['good', CircleCheck],
  running: ['busy', LoaderCircle],
  queued: ['busy', Clock],
  estimate: ['busy', Scale],
  repaired: ['accent', Wrench],
  waiting: ['warn', Hand],
  over_budget: ['warn', CircleDollarSign],
  missed: ['warn', TriangleAlert],
  weak: ['warn', TriangleAlert],
  unconfirmed: ['warn', CircleHelp],
  waived: ['warn', CircleSlash],
  failed: ['bad', CircleX],
  withheld: ['bad', CircleX],
  paused: ['plain', CirclePause],
  pending: ['plain', CircleDashed],
  skipped: ['plain', CircleSlash],
  cancelled: ['plain', Ban],
  stopped: ['plain', Ban],
  unchecked: ['plain', CircleHelp],
} satisfies Record<string, [Tone, LucideIcon]>;

export type Status = keyof typeof LOOKS;

export const toneOf = (status: Status): Tone => LOOKS[status][0];
export const labelOf = (word: string): string => word.replace('_', ' ').replace(/^./, (first) => first.toUpperCase());

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const [tone, Icon] = LOOKS[status];
  const className = status === 'running' ? 'toned spinning' : 'toned';
  return <Icon className={className} data-tone={tone} role="img" aria-label={labelOf(status)} />;
}

export function StatusBadge({ status, children }: { status: Status; children?: ReactNode }): ReactNode {
  const [tone, Icon] = LOOKS[status];
  return (
    <span className="badge" data-tone={tone}>
      <Icon className={status === 'running' ? 'spinning' : undefined} />
      {children ?? labelOf(status)}
    </span>
  );
}

export function ScriptedTag(): ReactNode {
  return (
    <span className="tag" title="A scripted model answers, so nothing is really spent.">
      Scripted
    </span>
  );
}
