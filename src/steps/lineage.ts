import { LRUCache } from 'lru-cache';
import { AttemptError } from '../core/errors.ts';
import type { Evidence, Trail } from '../core/evidence.ts';
import { describeConflicts, type Merge, type Writer } from '../core/files.ts';
import { Graph } from '../core/graph.ts';
import { type Json, toText } from '../core/json.ts';
import { ENTRY_PART } from '../core/parts.ts';
import type { Claim, StepKey, StepStatus } from '../core/run.ts';
import { stringifyRedacted } from '../core/secret.ts';
import type { Step, Within } from '../core/workflow.ts';
import type { Definition } from '../store/definitions.ts';
import { readTrails } from '../store/evidence.ts';
import { prepare } from '../store/prepared.ts';
import { type Result, readDerivingClaims, readOutputs, readWriters } from '../store/results.ts';
import type { RunStore } from '../store/store.ts';
import type { Db } from '../store/tables.ts';
import { fillDeclared, type Scope } from '../workflow/templates.ts';
import { Tree } from './tree.ts';

const KEPT_EVIDENCE_LENGTH = 64e6;

const selectStatus = prepare((db, { runId, stepId }: StepKey) =>
  db.selectFrom('steps').select('status').where('run_id', '=', runId).where('id', '=', stepId),
);

/** What a step inherits from its ancestors. What has passed is read only once. */
export class Lineage {
  readonly graph: Graph<Step>;
  readonly tree: Tree;
  readonly #db: Db;
  readonly #runId: string;
  readonly #views = new Map<string, Scope['steps'][string]>();
  readonly #derivingClaims = new Map<string, Claim[]>();
  readonly #writers = new Map<string, Writer[]>();
  /** In order, less those that are known to have passed with no files, so that a long chain is not read again for each link. */
  readonly #mayHaveWritten: Set<string>;
  /** The outputs of the last steps that this worker has passed. */
  readonly #justPassed = new LRUCache<string, Json[]>({ max: 8 });
  readonly #merges = new LRUCache<string, Merge>({ max: 8 });
  readonly #trails = new LRUCache<string, Trail[]>({
    maxSize: KEPT_EVIDENCE_LENGTH,
    sizeCalculation: (trails) =>
      trails.flatMap(({ evidence }) => evidence).reduce((sum, { text }) => sum + text.length, 1),
  });

  constructor(store: RunStore, definition: Pick<Definition, 'workflow' | 'snapshot'>) {
    this.#db = store.db;
    this.#runId = store.runId;
    this.graph = new Graph(definition.workflow.steps);
    this.#mayHaveWritten = new Set(this.graph.ordered.map(({ name }) => name));
    this.tree = new Tree(store, this.graph, definition);
  }

  /** The files of all the steps that have passed, laid over each other, and every path that one of them changed. */
  async readPassed(): Promise<Merge & { changed: Set<string> }> {
    const rank = new Map(this.graph.ordered.map(({ name }, at) => [name, at]));
    const writers = (await readWriters(this.#db, this.#runId)).sort(
      (a, b) => (rank.get(a.name) ?? 0) - (rank.get(b.name) ?? 0),
    );
    const changed = new Set(writers.flatMap(({ changes }) => changes.map(([path]) => path)));
    return { ...(await this.tree.merge(writers, false)), changed };
  }

  /** The `steps` of a template: those named, or every ancestor when the names are not known. */
  async readSteps(step: string, names: string[] | undefined): Promise<Scope['steps']> {
    const steps: Scope['steps'] = {};
    for (const name of names ?? this.graph.ancestorsOf(step).map((ancestor) => ancestor.name)) {
      if (this.graph.isAncestor(name, step))
        steps[name] = await this.#once(this.#views, name, (status) => this.#readView(name, status));
    }
    return steps;
  }

  /** The `inputs` and `steps` of a step in a nested workflow, which knows them by that workflow's own names. */
  async readNested(
    step: string,
    { prefix }: Within,
    names: string[] | undefined,
  ): Promise<Pick<Scope, 'inputs' | 'steps'>> {
    // A plan's tasks name each other as the run does.
    const wanted = names?.map((name) => (this.graph.isOrdered(prefix + name) ? prefix + name : name));
    const { [prefix + ENTRY_PART]: entry, ...found } = await this.readSteps(
      step,
      wanted && [...wanted, prefix + ENTRY_PART],
    );
    const own = Object.entries(found).filter(([name]) => name.startsWith(prefix));
    const steps = own.map(([name, view]) => [names?.includes(name) ? name : name.slice(prefix.length), view]);
    return { inputs: entry?.output as Scope['inputs'], steps: Object.fromEntries(steps) };
  }

  /** The files that the step starts with. Throws if ancestors with no order between them disagree on one. */
  async readFiles(step: string): Promise<Merge> {
    const known = this.#merges.get(step);
    if (known) return known;
    const ancestors: string[] = [];
    for (const name of this.#mayHaveWritten) {
      if (name === step) break;
      if (this.graph.isAncestor(name, step)) ancestors.push(name);
    }
    const writers: Writer[][] = [];
    for (const name of ancestors) {
      writers.push(await this.#once(this.#writers, name, () => readWriters(this.#db, this.#runId, name)));
      if (this.#writers.get(name)?.length === 0) this.#mayHaveWritten.delete(name);
    }
    const merge = await this.tree.merge(writers.flat(), true);
    if (merge.conflicts.length > 0) throw new AttemptError('permanent', describeConflicts(merge.conflicts));
    // The instances of a step all start with the same.
    if (ancestors.every((name) => this.#writers.has(name))) this.#merges.set(step, merge);
    return merge;
  }

  /** What the step's ancestors came by, earliest first. */
  async readTrails(step: string): Promise<Trail[]> {
    const trails: Trail[][] = [];
    for (const { name } of this.graph.ancestorsOf(step)) {
      trails.push(await this.#once<Trail[]>(this.#trails, name, () => this.#readOwnTrails(name)));
    }
    return trails.flat();
  }

  /** The claims in which the step's ancestors worked figures out, earliest first. */
  async readDerivingClaims(step: string): Promise<Claim[]> {
    const claims: Claim[][] = [];
    for (const { name } of this.graph.ancestorsOf(step).filter(({ kind }) => kind === 'prompt'))
      claims.push(await this.#once(this.#derivingClaims, name, () => readDerivingClaims(this.#db, this.#runId, name)));
    return claims.flat();
  }

  /** A model's output joins its evidence, to be known again if a later command repeats it. */
  async #readOwnTrails(name: string): Promise<Trail[]> {
    const outputs = this.graph.step(name).kind === 'prompt' ? await readOutputs(this.#db, this.#runId, name) : [];
    const origin = { label: `step ${name}` };
    const evidence = outputs.map((output): Evidence => ({ kind: 'model', origin, text: toText(output) }));
    return [...(await readTrails(this.#db, this.#runId, name)), { step: name, evidence }];
  }

  async #readView(name: string, status: StepStatus): Promise<Scope['steps'][string]> {
    if (status !== 'passed') return { status, output: null };
    const step = this.graph.step(name);
    const stored = this.#justPassed.get(name) ?? (await readOutputs(this.#db, this.#runId, name));
    const outputs = stored.map((output) => fillDeclared(output, step.output));
    return { status, output: step.each === undefined ? (outputs[0] ?? null) : outputs };
  }

  /** For a step that this worker has just committed, so that the next need not ask. */
  notePassed(name: string, { output = null, changes }: Result): void {
    this.#justPassed.set(name, [JSON.parse(stringifyRedacted(output))]);
    if (changes.length === 0) this.#mayHaveWritten.delete(name);
  }

  async readStatus(name: string): Promise<StepStatus> {
    if (this.#justPassed.has(name)) return 'passed';
    return (await selectStatus.first(this.#db, { runId: this.#runId, stepId: name }))?.status ?? 'pending';
  }

  /** Only a pass lasts until the run is revised: a resume can give any other ancestor another go. */
  async #once<T>(
    known: { get(name: string): T | undefined; set(name: string, value: T): unknown },
    name: string,
    read: (status: StepStatus) => Promise<T>,
  ): Promise<T> {
    const kept = known.get(name);
    if (kept) return kept;
    const status = await this.readStatus(name);
    const value = await read(status);
    if (status === 'passed') known.set(name, value);
    return value;
  }
}
