import type { Origin, Tier } from './evidence.ts';

export type RunStatus = 'queued' | 'running' | 'cancelled' | 'paused' | 'over_budget' | 'waiting' | 'failed' | 'passed';

export type StepStatus = 'pending' | 'running' | 'waiting' | 'passed' | 'failed' | 'skipped' | 'cancelled';

export interface StepKey {
  runId: string;
  stepId: string;
}

/** A worker's right to act for a step. Each claim raises the epoch, which voids every earlier lease. */
export interface Lease extends StepKey {
  /** As of its latest write or its worker's latest look, which spares most steps a query. Its commit looks again. */
  hasNoMessages?: boolean;
  epoch: number;
  /** The workflow steps and repeated steps that it is part of, and that may have a cap on all of their parts. */
  wholes?: string[] | undefined;
}

export type GateName = 'output' | 'checks' | 'facts' | 'quality';

/** Who a model call is for: the step's agent, or a gate's judge or reviewer. */
export type Role = 'agent' | 'checks' | 'facts' | 'quality';

export interface Finding {
  message: string;
  /** A place in the output or in a file, such as `report.md:12`. */
  where?: string | undefined;
  /** The statement at fault. */
  claim?: string | undefined;
  /** The closest thing that the evidence does say, and where. */
  nearest?: string | undefined;
  fix?: string | undefined;
}

/** A character range in a stored evidence text, in UTF-16 code units, with its address in the original document. */
export interface Location {
  start: number;
  end: number;
  /** The PDF page, counted from 1. */
  page?: number | undefined;
  /** The labels of a table cell. Either can be empty. */
  cell?: { row: string; column: string } | undefined;
  /** The JSON Pointer of a record's value. */
  path?: string | undefined;
}

/** One location in the evidence that a claim rests on. */
export interface Citation {
  origin: Origin;
  tier: Tier;
  /** Names the stored text that `location` refers to. */
  hash: string;
  /** The sentence, row or record at `location`, without markup. */
  quote: string;
  /** Absent from claims that were stored before locations were. */
  location?: Location | undefined;
  /** The range of `quote` that corresponds to `location`. Absent if that is the whole quote. */
  highlight?: { start: number; end: number } | undefined;
  /** The figure, date or quotation that `location` holds, as the claim writes it. Absent for an operand or a plain statement. */
  figure?: string | undefined;
}

/** A statement that got through the facts gate, with what it rests on. */
export interface Claim {
  where: string;
  text: string;
  /**
   * `weak` rests on search snippets alone. The last two saw no judge: `unconfirmed` has a figure that code could not
   * tie to its subject, and `unchecked` has nothing that code can check.
   */
  status: 'verified' | 'weak' | 'estimate' | 'unconfirmed' | 'unchecked';
  evidence: Citation[];
  /** Its own sums, and then those of the earlier figures that it uses. */
  arithmetic?: string[];
  derived?: DerivedFigure[];
  /** For the status `unconfirmed`: each such figure, and a sentence on why. */
  unconfirmed?: { figure: string; reason: string }[];
}

export const EXEMPTION_REASONS = ['constant', 'example', 'setting', 'period', 'reference', 'name', 'estimate'] as const;
export type ExemptionReason = (typeof EXEMPTION_REASONS)[number];

/** A number or a quotation that two independent judge calls agreed is no claim of fact. */
export interface Exemption {
  where: string;
  /** The statement that it is in. */
  claim: string;
  figure: string;
  reason: ExemptionReason;
}

/** A figure whose arithmetic code has done, and which later statements may repeat or build on. */
export interface DerivedFigure {
  /** As the statement writes it. */
  figure: string;
  /** What its number was before rounding: 1.264 for `$1.26 million`. */
  value: number;
  /** Those that a heading sets for it. */
  scales?: number[];
  /** The entries of its claim's `arithmetic` that it uses. Absent means all of them. */
  sums?: string[];
  /** The indexes of the entries of its claim's `evidence` that it rests on. Absent means all of them. */
  citationIndexes?: number[];
}

/** What the facts judge said of one statement, before code had checked it. */
export interface GivenRuling {
  statement: string;
  under: string | undefined;
  verdict: 'supported' | 'contradicted' | 'unsupported' | 'estimate' | 'not_a_claim';
  quotes: string[];
  derivations: { figure: string; arithmetic: string }[];
  exemptions?: Pick<Exemption, 'figure' | 'reason'>[];
  /** Whether the second judge agreed to all that the statement needed exempted. */
  confirmed?: boolean | undefined;
  reason: string;
}

/** The claims that worked figures out, of work that passed the facts gate. */
export function listDerivingClaims(verdicts: Verdict[]): Claim[] {
  return verdicts.flatMap(({ passed, claims = [] }) => (passed ? claims.filter(({ derived }) => derived) : []));
}

/** The number of claims with each status. Older stored verdicts have no `unconfirmed` key. */
export type Coverage = Record<Exclude<Claim['status'], 'unconfirmed'>, number> & { unconfirmed?: number };

export interface Verdict {
  gate: GateName;
  passed: boolean;
  findings: Finding[];
  /** The written reason why the gate was off. */
  waived?: string;
  /** The gate could not reach a decision, so there is nothing for the agent to repair. */
  broken?: true;
  /** The quality gate's mean mark out of 10. */
  score?: number;
  marks?: { criterion: string; mark: number; reason: string }[];
  claims?: Claim[];
  coverage?: Coverage;
  exemptions?: Exemption[];
  /** Written files whose claims, if they have any, the facts gate did not check. */
  unchecked?: string[];
}

/** What a person said to a step. A `note` is evidence. A `finding` may quote what is wrong, so it is not. */
export interface Message {
  seq: number;
  kind: 'note' | 'finding';
  author: string;
  text: string;
}

/** How a person settled a step that was waiting. */
export interface Decision {
  action: 'approved' | 'rejected';
  by: string;
  reason?: string | undefined;
  /** The hash of the output and files that were decided on. */
  subject: string;
  /** What the person put in place of the step's own work: `output`, or paths. */
  replaced?: string[] | undefined;
  /** The step that was sent back. */
  retry?: string | undefined;
}

export function formatFinding({ where, message, claim, nearest, fix }: Finding): string {
  const notes = Object.entries({ Claim: claim, Nearest: nearest, Fix: fix }).flatMap(([name, note]) =>
    note ? `\n  ${name}: ${note}` : [],
  );
  return `${where ? `${where}: ` : ''}${message}${notes.join('')}`;
}

const MOST_FINDINGS = 40;

/** The findings as an agent is told them. */
export function describeFindings(verdicts: Verdict[]): string {
  const lists = verdicts.map(({ gate, findings }) => {
    const more = findings.length > MOST_FINDINGS ? [`- and ${findings.length - MOST_FINDINGS} more of this kind`] : [];
    const shown = findings.slice(0, MOST_FINDINGS).map((finding) => `- ${formatFinding(finding)}`);
    return [`The ${gate} gate found:`, ...shown, ...more].join('\n');
  });
  return lists.join('\n\n');
}

export function instanceId(name: string, index: number): string {
  return `${name}[${index}]`;
}

/** The step that an instance belongs to. A step's own id is its name. */
export function nameOf(stepId: string): string {
  return stepId.replace(/\[\d+\]$/, '');
}

/** How the folders of a step's attempts begin. The epoch follows. */
export function folderStemOf(stepId: string): string {
  return `${stepId.replace(/\[(\d+)\]$/, '.$1')}@`;
}

export function measureCoverage(claims: Claim[]): Required<Coverage> {
  const coverage = { verified: 0, weak: 0, estimate: 0, unconfirmed: 0, unchecked: 0 };
  for (const { status } of claims) coverage[status]++;
  return coverage;
}

/** What an agent is sent when its work goes back to it. */
export function describeRepair(failed: Verdict[], ask: string): string {
  return ['Your work has not passed.', describeFindings(failed), ask].join('\n\n');
}
