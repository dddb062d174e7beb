import { dirname } from 'node:path';
import { AttemptError, BudgetError, messageOf, PolicyError, UsageError } from '../core/errors.ts';
import type { Evidence } from '../core/evidence.ts';
import { type Changes, writtenPaths } from '../core/files.ts';
import { isObject, toText } from '../core/json.ts';
import { mayUseTool } from '../core/principal.ts';
import { type Completion, textOf } from '../core/reply.ts';
import { clip } from '../core/text.ts';
import type { MessagesRequest } from '../gateway/request.ts';
import type { Admission, GatewayServer } from '../gateway/server.ts';
import { findSecrets } from '../operations/credentials.ts';
import type { Host } from '../operations/host.ts';
import { applyChanges } from '../sandbox/folder.ts';
import { followLinks } from '../sandbox/paths.ts';
import type { Environment } from '../sandbox/process.ts';
import type { Attempt, Outcome } from '../steps/attempt.ts';
import { describeHandoff } from '../steps/review.ts';
import type { Result } from '../store/results.ts';
import { NEVER_SECRETS } from '../workflow/principals.ts';
import type { Settings } from '../workflow/settings.ts';
import type { Feed } from './feed.ts';

interface Caller {
  wantsWhole: boolean;
  onCompletion(request: MessagesRequest, completion: Completion): void;
  onBudgetError?(error: BudgetError): void;
}

/** The attempt that a program holds while its run is open: what it has started, seen and cleared for publishing. */
export class Session {
  readonly host: Host;
  readonly settings: Settings;
  readonly attempt: Attempt;
  readonly home: string;
  readonly published: string;
  /** The last that the gates said. */
  judged: Omit<Result, 'repairs'> | undefined;
  /** The cap that refused the last call, if one did. */
  spent: BudgetError | undefined;
  /** An agent has been confined, so what it may have written is not run outside a sandbox. */
  hasShell = false;
  /** For each agent, whether it may be writing in the workspace just now. */
  readonly writers = new Set<() => boolean>();
  readonly #server: GatewayServer;
  readonly #feed: Feed;
  readonly #ending = new AbortController();
  readonly #endings = new Set<() => unknown>();
  readonly #cleared = new Map<string, string>();
  #failure: unknown;

  private constructor(
    host: Host,
    settings: Settings,
    attempt: Attempt,
    feed: Feed,
    parts: [GatewayServer, string, string],
  ) {
    this.host = host;
    this.settings = settings;
    this.attempt = { ...attempt, signal: AbortSignal.any([attempt.signal, this.#ending.signal]) };
    this.#feed = feed;
    [this.#server, this.home, this.published] = parts;
  }

  static async open(host: Host, settings: Settings, attempt: Attempt, feed: Feed): Promise<Session> {
    const { run, workspace } = attempt;
    const parts = await Promise.all([
      run.gateway.listen(),
      workspace.openScratch('home'),
      followLinks(dirname(run.artifactsDir)),
    ]);
    return new Session(host, settings, attempt, feed, parts);
  }

  get evidence(): Evidence[] {
    return this.attempt.checkpoint.evidence;
  }

  /** Has `work` done when the run closes. Returns a function that withdraws it. */
  atEnd(work: () => unknown): () => void {
    this.attempt.signal.throwIfAborted();
    this.#endings.add(work);
    return () => void this.#endings.delete(work);
  }

  /** Runs one of the program's requests. The run does not close under it, and its events are heard before it returns. */
  async serve<T>(work: () => Promise<T>): Promise<T> {
    this.attempt.signal.throwIfAborted();
    const working = work();
    const withdraw = this.atEnd(() => working);
    try {
      return await working;
    } catch (error) {
      if (error instanceof BudgetError) this.spent = error;
      throw error;
    } finally {
      withdraw();
      if (!this.attempt.signal.aborted) await this.attempt.journal.flush().then(() => this.#feed.pull());
    }
  }

  admit(caller: Caller): Admission {
    const { run, lease, signal, deadline } = this.attempt;
    const { principal } = run;
    const pass = run.gateway.openPass({
      lease,
      role: 'agent',
      signal,
      deadline,
      models: principal.models,
      mayNotSearch: !mayUseTool(principal, 'WebSearch'),
    });
    const admission = this.#server.admit(pass, {
      wantsWhole: caller.wantsWhole,
      onCompletion: (request, completion) => {
        this.spent = undefined;
        caller.onCompletion(request, completion);
        const calls = completion.message.content.flatMap(({ input }) =>
          isObject(input) && !caller.wantsWhole ? toText(input) : [],
        );
        const text = [textOf(completion), ...calls].join('\n');
        if (text.trim()) this.evidence.push({ kind: 'model', origin: { label: 'a reply' }, text });
      },
      onFailure: (error) => {
        if (!(error instanceof BudgetError)) return;
        this.spent = error;
        caller.onBudgetError?.(error);
      },
    });
    this.atEnd(admission.revoke);
    return admission;
  }

  /** What the program gave a model. It counts as evidence, but for what it only repeats of a model's earlier words. */
  noteGiven(text: string): void {
    if (text.trim()) this.evidence.push({ kind: 'computed', origin: { label: "the program's prompt" }, text });
  }

  /** Puts the refusal on the record, and returns the error for it. */
  refuse(tool: string, reason: string): PolicyError {
    this.attempt.journal.note({ type: 'policy.violation', tool, reason });
    return new PolicyError(reason);
  }

  revealSecrets(names: string[] = []): Environment {
    const found = findSecrets(
      this.host,
      this.attempt.run.principal,
      names.filter((name) => !NEVER_SECRETS.test(name)),
    );
    const missing = names.find((name) => !found.has(name));
    if (missing) throw this.refuse('secret', `The secret ${missing} was not granted, or is not set.`);
    return Object.fromEntries([...found].map(([name, secret]) => [name, secret.reveal()]));
  }

  isCleared([path, entry]: Changes[0]): boolean {
    return this.#cleared.get(path) === JSON.stringify(entry);
  }

  /** Publishes these versions now. A later change to one of them must be cleared again. */
  async publish(changes: Changes): Promise<void> {
    if (changes.length === 0) return;
    const { run, journal } = this.attempt;
    await journal.record({ type: 'artifacts.published', files: writtenPaths(changes).length });
    await applyChanges(run.store, run.artifactsDir, changes);
    for (const [path, entry] of changes) this.#cleared.set(path, JSON.stringify(entry));
  }

  end(failure?: unknown): void {
    this.#failure ??= failure;
    this.#ending.abort(new UsageError(`The run ${this.attempt.run.id} has been closed.`));
  }

  /** Waits for the run to be closed or cancelled, ends all that it started, and says how its step ended. */
  async conclude(): Promise<Outcome> {
    const { signal, workspace } = this.attempt;
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    await Promise.allSettled([...this.#endings].map(async (work) => work()));
    if (!this.#ending.signal.aborted) throw signal.reason;
    if (this.spent) throw this.spent;
    if (this.#failure !== undefined) throw new AttemptError('permanent', messageOf(this.#failure));

    const { changes } = await workspace.captureChanges();
    const { output = '', verdicts = [] } = this.judged ?? {};
    const result = { output, changes, verdicts, repairs: 0 };
    const unchecked = writtenPaths(changes.filter((change) => !this.isCleared(change)));
    if (verdicts.some(({ passed }) => !passed)) return { kind: 'waiting', result, reason: describeHandoff(result) };
    if (unchecked.length === 0) return { kind: 'passed', result };
    return {
      kind: 'waiting',
      result,
      reason: `It needs a person: no gate has passed ${clip(unchecked.join(', '), 300)}.`,
    };
  }
}
