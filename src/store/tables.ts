import type { Generated, Kysely, Selectable } from 'kysely';
import type { Charge } from '../core/events.ts';
import type { Evidence, Tier } from '../core/evidence.ts';
import type { CapName, Nanos } from '../core/money.ts';
import type { Trial } from '../core/routing.ts';
import type { Message, Role, RunStatus, StepStatus } from '../core/run.ts';

/** Times are milliseconds since 1970, and columns that end in `_json` hold JSON text. */
export interface Tables {
  runs: RunsTable;
  definitions: DefinitionsTable;
  steps: StepsTable;
  results: ResultsTable;
  events: EventsTable;
  calls: CallsTable;
  evidence: EvidenceTable;
  blobs: BlobsTable;
  blob_uses: BlobUsesTable;
  checkpoints: CheckpointsTable;
  session_entries: SessionEntriesTable;
  messages: MessagesTable;
  withdrawals: WithdrawalsTable;
  rate_limits: RateLimitsTable;
  payers: PayersTable;
  spending: SpendingTable;
  memories: MemoriesTable;
  tokens: TokensTable;
  ticks: TicksTable;
  listeners: ListenersTable;
  cursors: CursorsTable;
  deliveries: DeliveriesTable;
  /** SQLite only. */
  jobs: JobsTable;
}

/** A connection: the store's reader, or the transaction that a write hands out. */
export type Db = Kysely<Tables>;

/** What changes as a run goes. Every transaction that logs an event writes it, so it is kept narrow. */
interface RunsTable {
  id: string;
  workflow_name: string;
  status: RunStatus;
  reason: string | null;
  scripted: 0 | 1;
  /** Whose caps it spends under: its principal's, or for a scripted run a twin of those. */
  payer: Generated<string>;
  cap_nanos: Nanos;
  spent_nanos: Generated<Nanos>;
  last_event: Generated<number>;
  /** Goes up whenever what had passed is undone, so that workers read the run afresh. */
  revision: Generated<number>;
  started_at: number;
  ended_at: number | null;
}

/** What a run was started with. */
interface DefinitionsTable {
  run_id: string;
  workflow_json: string;
  inputs_json: string;
  snapshot_json: string;
  script_json: string | null;
  artifacts_dir: string;
  origin_json: string | null;
  principal_json: string | null;
}

/** One row for each step, and one more for each instance of an `each` step. */
interface StepsTable {
  run_id: string;
  id: string;
  name: string;
  item_index: number | null;
  item_json: string | null;
  status: StepStatus;
  reason: string | null;
  /** Needs that are not final yet. Once an `each` step has instances, those that are not final yet. */
  unmet: number;
  epoch: Generated<number>;
  failures: Generated<number>;
  /** How many times running its worker has been lost before it finished a call. */
  takeovers: Generated<number>;
  /** The run's revision when the step was last made to run again on purpose. */
  revision: Generated<number>;
  /** The process that last claimed it. */
  worker: string | null;
  /** The end of the rate limit that its job is put off for. */
  limited_until: number | null;
  decision_json: string | null;
  /** How the agents before the current one failed. */
  tried_json: string | null;
  /** The cap that stopped the step. */
  over_cap: CapName | null;
  cap_nanos: Nanos | null;
  spent_nanos: Generated<Nanos>;
  started_at: number | null;
  ended_at: number | null;
}

/** What a step's last attempt made, whether or not it passed. */
interface ResultsTable {
  run_id: string;
  step_id: string;
  output_json: string | null;
  changes_json: string | null;
  verdicts_json: string;
  repairs: number;
  subject: string | null;
  /** The workspace of a step that did not pass. */
  review_dir: string | null;
  /** For files that passed and are not yet published: their place in the order of publishing. */
  publish_seq: number | null;
}

/** What agents noted for later runs. It outlasts the run that it came from. */
interface MemoriesTable {
  run_id: string;
  step_id: string;
  payer: string;
  workflow: string;
  agent: string;
  at: number;
  text: string;
}

interface EventsTable {
  run_id: string;
  seq: number;
  at: number;
  step_id: string | null;
  type: string;
  body_json: string;
  /** Of this event and the hash of the one before it. */
  hash: string;
}

/** The ledger. */
interface CallsTable {
  id: string;
  run_id: string;
  step_id: string;
  epoch: number;
  role: Role;
  subagent: string | null;
  model: string;
  state: 'held' | Charge;
  hold_nanos: Nanos;
  cost_nanos: Nanos;
  usage_json: string | null;
  held_at: number;
}

/** A row only for those that have caps. */
interface PayersTable {
  id: string;
  caps_json: string;
}

/** The ledger's sums by UTC day. It outlives its runs. Each run has its own rows, so that runs do not wait for each other. */
interface SpendingTable {
  payer: string;
  day: number;
  /** Once the run is pruned, a name that no run can have. */
  run_id: string;
  role: string;
  model: string;
  nanos: Nanos;
  estimated: Nanos;
  calls: number;
}

interface EvidenceTable {
  run_id: string;
  step_id: string;
  position: number;
  kind: Evidence['kind'];
  tier: Tier;
  origin_json: string;
  made_by: string | null;
  may_repeat: string | null;
  hash: string;
}

/** Content by its SHA-256, in parts. Part 0 is written last, so it vouches for the rest. */
interface BlobsTable {
  hash: string;
  part: number;
  data: Buffer;
}

/** Content is kept for as long as any run uses it. */
interface BlobUsesTable {
  run_id: string;
  hash: string;
}

/** How far a step has got, in parts that `core/checkpoint.ts` describes. */
interface CheckpointsTable {
  run_id: string;
  step_id: string;
  key: string;
  value_json: string;
}

/** Transcripts, under the Agent SDK's keys. The main one has an empty `subpath`. */
interface SessionEntriesTable {
  project_key: string;
  session_id: string;
  subpath: string;
  position: number;
  uuid: string | null;
  at: number;
  entry_json: string;
}

/** What people have said to a step. `seq` is that of the event which recorded it. */
interface MessagesTable {
  run_id: string;
  step_id: string;
  seq: number;
  kind: Message['kind'];
  author: string;
  text: string;
}

/** Files whose step was undone, and which may still be published. */
interface WithdrawalsTable {
  run_id: string;
  seq: number;
  writers_json: string;
}

/** When a key may next be used: for one model, or with `*` for any. */
interface RateLimitsTable {
  key: string;
  model: string;
  next_at: number;
  /** How far each call pushes `next_at` on. */
  gap_ms: number;
}

interface TokensTable {
  id: string;
  /** The token itself is never stored. */
  hash: string;
  name: string;
  principal: string;
  scopes_json: string;
  sees_all: 0 | 1;
  /** The token that made it, and that it is revoked with. */
  parent_id: string | null;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
}

/** What became of each time that a schedule was due. Its key is what makes that happen once. */
interface TicksTable {
  schedule: string;
  due_at: number;
  /** The cron expression and time zone. */
  rule: string;
  /** `registered` marks when the rule was first seen. No earlier tick counts as missed. */
  outcome: 'registered' | 'started' | 'skipped' | 'missed' | 'failed';
  run_id: string | null;
  reason: string | null;
}

/** When each webhook, and tracing, was first configured. It is told of nothing earlier. */
interface ListenersTable {
  name: string;
  since: number;
}

/** The last event of a run that a listener has been through. */
interface CursorsTable {
  run_id: string;
  listener: string;
  seq: number;
}

interface DeliveriesTable {
  id: string;
  /** Null for a schedule that could not start its run. */
  run_id: string | null;
  principal: string;
  webhook: string;
  type: string;
  at: number;
  body_json: string;
  attempts: Generated<number>;
  /** Null once it has been delivered or given up. */
  due_at: number | null;
  /** Why the last attempt failed. */
  error: string | null;
}

interface JobsTable {
  id: Generated<number>;
  run_id: string;
  step_id: string;
  due_at: number;
  owner: string | null;
  lease_until: number | null;
}

export type RunRow = Selectable<RunsTable>;
export type StepRow = Selectable<StepsTable>;
export type TokenRow = Selectable<TokensTable>;
export type TickRow = Selectable<TicksTable>;
export type DeliveryRow = Selectable<DeliveriesTable>;
export type EventRow = Selectable<EventsTable>;

export function readTried({ tried_json }: Pick<StepRow, 'tried_json'>): Trial[] {
  return JSON.parse(tried_json ?? '[]');
}
