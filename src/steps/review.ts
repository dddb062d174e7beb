import { type Evidence, listSources, type Source } from '../core/evidence.ts';
import { type Changes, writtenPaths } from '../core/files.ts';
import { type Json, toText, tryParseJson } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import type { Reply } from '../core/reply.ts';
import { type Finding, type GivenRuling, listDerivingClaims, type Role, type Verdict } from '../core/run.ts';
import { count, formatDay } from '../core/text.ts';
import { NOTE_FILE } from '../core/workflow.ts';
import { findFormat } from '../documents/formats.ts';
import { callCheck, checkFile, runCheck } from '../gates/checks.ts';
import { readText, readWork } from '../gates/documents.ts';
import type { JudgeConfig } from '../gates/facts/facts.ts';
import type { Alike, Consult, Work } from '../gates/gate.ts';
import { Gatekeeper, type Persist, type Try } from '../gates/gatekeeper.ts';
import { checkOutput, readModelJson } from '../gates/output.ts';
import { judgeQuality } from '../gates/quality.ts';
import { askReviewer } from '../gates/reviewer.ts';
import { keepByRequest } from '../gateway/receipts.ts';
import { Thread } from '../runtimes/thread.ts';
import { matchGlobs } from '../sandbox/globs.ts';
import { type Result, subjectOf } from '../store/results.ts';
import { LONGEST_INLINE } from '../tools/mcp-result.ts';
import { checkPlan, withoutLevels } from '../workflow/plans/plan.ts';
import type { Attempt } from './attempt.ts';
import { converse } from './converse.ts';
import { prepareCommands } from './environment.ts';
import { listWrittenArguments } from './joint-step.ts';

/** Puts an attempt's drafts through the gates, cheapest first. */
export class Review {
  readonly #attempt: Attempt;
  readonly #task: string;
  readonly #evidence: Evidence[];
  readonly #rulings: JudgeConfig['memory'];
  readonly #alike: Alike | undefined;
  #round: number | string = 0;
  #writtenArguments: [name: string, text: string][] | undefined;

  /** `rulings` grows with what the facts judge says of each draft. */
  constructor(attempt: Attempt, task: string, rulings: JudgeConfig['memory'] = new Map(), alike?: Alike) {
    this.#alike = alike;
    this.#attempt = attempt;
    this.#task = task;
    this.#evidence = attempt.checkpoint.evidence;
    this.#rulings = rulings;
  }

  /** The gates have their own time limit, so the step's clock stops for them. A `round` that is judged again reuses what it paid for. */
  judge(
    reply: Reply,
    round: number,
    isJudged: (change: Changes[0]) => boolean = () => true,
  ): Promise<Omit<Result, 'repairs'>> {
    this.#round = round;
    return this.#attempt.deadline.pauseDuring(async () => {
      const { run, step, journal, signal } = this.#attempt;
      const { changes: all, findings: putBack } = await this.#collect();
      const changes = all.filter(isJudged);
      const isCommand = step.kind === 'run';
      const { output, findings } = await checkOutput(reply, step.output, isCommand ? tryParseJson : readModelJson);
      if (findings.length === 0) findings.push(...checkPlan(run.lineage.graph, step, output));
      if (!isCommand && findings.length === 0 && !reply.text.trim() && changes.length === 0) {
        findings.push({ message: 'There is no answer, and no file was written.' });
      }
      findings.push(...putBack);
      const keeper = new Gatekeeper(journal, signal, step.gates.timeoutMs, subjectOf({ output, changes }));
      const verdicts = [keeper.conclude('output', { findings })];
      const haveAllPassed = (): boolean => verdicts.every((verdict) => verdict.passed);

      if (haveAllPassed() && step.gates.checks.length > 0) {
        verdicts.push(
          await keeper.hold('checks', async (persist) => ({
            findings: await this.#runChecks(persist, output, changes),
          })),
        );
      }
      if (haveAllPassed() && !isCommand) {
        verdicts.push(...(await this.#holdJudges(keeper, withoutLevels(step, output), changes)));
      }
      return { output, changes, verdicts };
    });
  }

  /** For a delegate's answer. `hasFiles` if the workspace is that delegate's own. */
  judgeAnswer(reply: Reply, round: string, hasFiles: boolean): Promise<Pick<Result, 'changes' | 'verdicts'>> {
    this.#round = round;
    const { step, journal, signal, deadline, checkpoint } = this.#attempt;
    // So that it is known again if a command or a server repeats it.
    this.#evidence.push({ kind: 'model', origin: { label: "a delegate's answer" }, text: reply.text });
    return deadline.pauseDuring(async () => {
      const { changes, findings: putBack } = hasFiles ? await this.#collect() : { changes: [], findings: [] };
      const { output, findings } = await checkOutput(reply, undefined, readModelJson);
      if (findings.length === 0 && !reply.text.trim()) findings.push({ message: 'There is no answer.' });
      if (reply.text.length > LONGEST_INLINE)
        findings.push({
          message: `The answer is too long to hand back. Give it in under ${LONGEST_INLINE} characters.`,
        });
      const keeper = new Gatekeeper(journal, signal, step.gates.timeoutMs, subjectOf({ output, changes }));
      const verdict = keeper.conclude('output', { findings: [...findings, ...putBack] });
      const verdicts = [verdict, ...(verdict.passed ? await this.#holdJudges(keeper, output, changes) : [])];
      const derived = verdicts.every(({ passed }) => passed) ? listDerivingClaims(verdicts) : [];
      if (derived.length > 0) checkpoint.save({ derived: [...(checkpoint.get('derived') ?? []), ...derived] });
      return { changes, verdicts };
    });
  }

  /** Stores the workspace's changes, once those to protected files are undone. */
  async #collect(): Promise<{ changes: Changes; findings: Finding[] }> {
    const { run, step, workspace, journal } = this.#attempt;
    const putBack = step.kind === 'prompt' ? await workspace.putBack(run.workflow.workspace?.protect ?? []) : [];
    const { changes, skipped } = await workspace.captureChanges();
    for (const skip of skipped) journal.note({ type: 'artifact.skipped', ...skip });
    const message = 'It is protected, and has been put back as it was. Do the task without changing it.';
    return { changes, findings: putBack.map((where) => ({ where, message })) };
  }

  /** Both run to their end even if one must stop the attempt, so that no call is left unsettled. */
  async #holdJudges(keeper: Gatekeeper, output: Json, changes: Changes): Promise<Verdict[]> {
    const { run, workspace } = this.#attempt;
    let work: Promise<Work> | undefined;
    const getWork = (): Promise<Work> => (work ??= readWork(run.store.db, this.#task, output, changes, workspace.base));
    const settled = await Promise.allSettled([this.#holdFacts(keeper, getWork), this.#holdQuality(keeper, getWork)]);
    return settled.map((judged) => {
      if (judged.status === 'rejected') throw judged.reason;
      return judged.value;
    });
  }

  async #runChecks(persist: Persist, output: Json, changes: Changes): Promise<Finding[]> {
    const { run, step, lease, workspace, journal, checkpoint } = this.#attempt;
    const options = await prepareCommands(this.#attempt, 'checks');
    const undo = await workspace.mark();
    const findings: Finding[] = [];
    const stdin = step.output ? JSON.stringify(output) : toText(output);
    const material = { task: this.#task, output: stdin, files: writtenPaths(changes) };
    for (const [at, check] of step.gates.checks.entries()) {
      // A reviewer costs money, so it is spared work that a command has already turned down.
      if (typeof check !== 'string' && 'agent' in check && findings.length > 0) continue;
      let tries = 0;
      const runOnce: Try<Finding[]> = async (signal, deadline) => {
        await journal.clear();
        if (typeof check === 'string') return runCheck(check, { ...options, stdin, signal });
        if ('file' in check) {
          const [, entry] = changes.find(([path]) => path === check.file) ?? [
            check.file,
            workspace.base.get(check.file),
          ];
          return checkFile(check, await readText(run.store.db, entry));
        }
        if ('function' in check) {
          const draft = {
            output: structuredClone(output),
            workspace: workspace.path,
            files: [...material.files],
            signal,
          };
          return callCheck(run.program.code?.get(run.workflow.name)?.checks.get(check.function), draft);
        }
        const thread = new Thread(run.store.db, lease, checkpoint, `check-${this.#round}-${at}-${tries++}`);
        if (thread.state.files) await workspace.restore(thread.state.files);
        const speaker = { name: check.agent, role: 'checks' as const, thread, evidence: [] };
        return converse({ ...this.#attempt, signal, deadline }, speaker, 0, (reviewer) =>
          askReviewer(reviewer, check.agent, material),
        );
      };
      findings.push(...(await persist((signal, deadline) => runOnce(signal, deadline).finally(undo))));
    }
    return findings;
  }

  async #holdFacts(keeper: Gatekeeper, getWork: () => Promise<Work>): Promise<Verdict> {
    const { run, step, journal, checkpoint } = this.#attempt;
    const { gates, remembering } = step;
    const delegation = step.kind === 'prompt' && step.delegation;
    const { facts } = gates;
    if ('waive' in facts) return keeper.conclude('facts', { findings: [], waived: facts.waive });
    return keeper.hold('facts', async (persist) => {
      // Reading much evidence holds the thread for seconds, and a crash meanwhile must not lose the paid reply.
      await journal.flush();
      const { checkFacts } = await import('../gates/facts/facts.ts');
      const { documents, unreadable } = await getWork();
      const isListed = matchGlobs(facts.files);
      const isCovered = (name: string): boolean => isListed(name) || (name === NOTE_FILE && remembering !== undefined);
      const checked = documents.filter(({ name }, at) => at === 0 || isCovered(name) || isCovered(name.toLowerCase()));
      const rulingLog: GivenRuling[] = [];
      const { sources, inherited } = await this.#listSources();
      const judge = {
        consult: this.#consult(persist, 'facts', inherited),
        votes: facts.votes,
        memory: this.#rulings,
        rulingLog,
      };
      const earlier = [...(await run.lineage.readDerivingClaims(step.name)), ...(checkpoint.get('derived') ?? [])];
      const decision = await checkFacts(checked, sources, judge, earlier);
      const isChecked = new Set(checked);
      const unchecked = [
        ...documents.filter((document) => !isChecked.has(document)).map(({ name }) => name),
        ...unreadable,
      ];
      const message = `It cannot be checked. Write it as UTF-8 text of up to ${formatBytes(LIMITS.outputBytes)}, with no NUL characters.`;
      const illegible = unreadable.filter((name) => findFormat(name) && isCovered(name.toLowerCase()));
      const mayQuoteDelegate = delegation && this.#evidence.some(({ origin }) => origin.delegation);
      const told = mayQuoteDelegate ? decision.findings.map(withoutQuotes) : decision.findings;
      const findings = [...told, ...illegible.map((where) => ({ where, message }))];
      return { ...decision, findings, rulings: rulingLog, ...(unchecked.length > 0 ? { unchecked } : {}) };
    });
  }

  async #holdQuality(keeper: Gatekeeper, getWork: () => Promise<Work>): Promise<Verdict> {
    const { quality } = this.#attempt.step.gates;
    if ('waive' in quality) return keeper.conclude('quality', { findings: [], waived: quality.waive });
    return keeper.hold('quality', async (persist) => {
      const work = await getWork();
      return this.#consult(persist, 'quality')((judge) => judgeQuality(judge, work, quality.rubric, quality.min));
    });
  }

  #consult(persist: Persist, role: Role, inherited: string[] = []): Consult {
    const { run, step, lease, journal, workspace, checkpoint, traffic } = this.#attempt;
    const author = step.kind === 'prompt' ? step.agent : undefined;
    const cue = run.script && { workspace: workspace.path, conversation: journal.delegation, author };
    const receipts = keepByRequest(checkpoint, `${role} ${this.#round}`);
    const alike = this.#alike && { ...this.#alike, evidence: [...inherited, ...this.#alike.evidence] };
    return (ask) =>
      persist((signal, deadline) =>
        ask({
          model: run.workflow.judgeModel,
          pass: run.gateway.openPass({ lease, role, signal, deadline, traffic, journal, receipts, cue }),
          alike,
        }),
      );
  }

  /** `inherited` has the texts that any step with the same needs would have too. */
  async #listSources(): Promise<{ sources: Source[]; inherited: string[] }> {
    const { run, step } = this.#attempt;
    const given = (label: string, text: string): Evidence => ({ kind: 'source', origin: { label }, text });
    const inputs = run.workflow.inputs
      .filter(({ name, type }) => type !== 'path' && run.inputs[name] !== null)
      .map(({ name }) => given(`input ${name}`, `${name}: ${toText(run.inputs[name])}`));
    this.#writtenArguments ??= step.within ? await listWrittenArguments(run.lineage, step.name) : [];
    inputs.push(...this.#writtenArguments.map(([name, text]) => given(`input ${name}`, `${name}: ${text}`)));
    const days = new Set(run.script?.today ?? [run.startedAt, Date.now()].map(formatDay));
    const calendar = [...days].map((day) => given('the calendar', `Today is ${day}.`));
    // They join the attempt's own evidence, so that whatever a claim rests on is stored with it.
    const known = new Set(this.#evidence.filter(({ kind }) => kind === 'source').map(({ text }) => text));
    this.#evidence.push(...[...inputs, ...calendar].filter(({ text }) => !known.has(text)));
    const own = { step: step.name, evidence: this.#evidence };
    const { dropOwnOutput } = await import('../gates/commands/own-output.ts');
    const trails = await run.lineage.readTrails(step.name);
    const sources = listSources(dropOwnOutput([...trails, own]), (ancestor, of) =>
      run.lineage.graph.isAncestor(ancestor, of),
    );
    const inherited = [...trails.flatMap(({ evidence }) => evidence), ...inputs, ...calendar];
    const inheritedTexts = new Set(inherited.flatMap(({ kind, text }) => (kind === 'model' ? [] : text)));
    // What siblings share comes first, so that their judges' requests start alike and can be cached.
    const rateSharing = ({ text }: Source): number =>
      inheritedTexts.has(text) ? 2 : Number(this.#alike?.evidence.some((start) => text.startsWith(start)) ?? false);
    return { sources: sources.sort((a, b) => rateSharing(b) - rateSharing(a)), inherited: [...inheritedTexts] };
  }
}

/** What a delegate's command or server returned may hold its unchecked drafts, so its coordinator is shown none of it. */
function withoutQuotes({ where, claim }: Finding): Finding {
  return { where, claim, message: 'The evidence does not support this. Keep to what you were told, or ask again.' };
}

/** Why a step waits for a person, and what was tried. */
export function describeHandoff({ verdicts, repairs }: Result): string {
  const failed = verdicts.filter((verdict) => !verdict.passed);
  const faults = failed.map(({ gate, broken }) => `the ${gate} gate ${broken ? 'could not decide' : 'did not pass'}`);
  return `It needs a person: ${faults.join(', and ')}${repairs > 0 ? ` after ${count(repairs, 'repair')}` : ''}.`;
}
