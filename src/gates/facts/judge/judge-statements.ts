import pMap from 'p-map';
import type { Claim, GivenRuling } from '../../../core/run.ts';
import type { Consult, Judge } from '../../gate.ts';
import { type Assessment, assessInDependencyOrder } from '../assessment.ts';
import { scoreSubject } from '../attribution.ts';
import type { EvidenceSet } from '../evidence/evidence-set.ts';
import { assessOffline } from '../offline.ts';
import { getStatementKey } from '../statements.ts';
import type { TracedFigure, TracedStatement } from '../trace.ts';
import { formatContext, isSentWhole, type Question, requestRulings } from './request.ts';
import type { Ruling } from './rulings.ts';
import { confirmExemptions, type ExemptionRequest } from './second-opinion.ts';
import { findLines, type JudgedAssessment, verifyRuling } from './verification.ts';

export const BATCH_SIZE = 40;
const MAX_CONCURRENT_BATCHES = 4;
const MAX_WELL_COVERED_STATEMENTS = 6;
const NOT_FOUND = 'It was ruled unsupported from a few excerpts. Search for each of its facts before you rule.';

export interface JudgeOptions {
  consult: Consult;
  /** How many judges try to refute a claim that rests on search snippets alone. 1 is the ordinary ruling only. */
  votes: number;
  /** Every final ruling is appended to this, in order. */
  rulingLog?: GivenRuling[];
}

/** Every batch runs to its end even if one breaks, so that no call is left unsettled. */
async function askInBatches<Item, Answer>(
  consult: Consult,
  items: Item[],
  batchSize: number,
  ask: (judge: Judge, batch: Item[]) => Promise<Answer[]>,
): Promise<Answer[]> {
  const batches = Array.from({ length: Math.ceil(items.length / batchSize) }, (_, index) =>
    items.slice(index * batchSize, (index + 1) * batchSize),
  );
  let failure: { error: unknown } | undefined;
  const askBatch = async (batch: Item[]): Promise<Answer[]> => {
    try {
      return failure ? [] : await consult((judge) => ask(judge, batch));
    } catch (error) {
      failure ??= { error };
      return [];
    }
  };
  const answers = await pMap(batches, askBatch, { concurrency: MAX_CONCURRENT_BATCHES });
  if (failure) throw failure.error;
  return answers.flat();
}

const isUnlocated = ({ subject, matches: [match] }: TracedFigure): boolean =>
  !match || scoreSubject(subject, match) < 1;

const getRequestKey = ({ statement, figure, arithmetic }: ExemptionRequest): string =>
  `${getStatementKey(statement)}\n${figure}\n${arithmetic}`;

/** A ruling in the terms of a script, which cites by quoting, since line ids depend on the evidence of one run. */
function toGivenRuling(
  evidence: EvidenceSet,
  statement: TracedStatement,
  { verdict, at = [], figures, reason = '' }: Ruling,
  confirmed?: boolean,
): GivenRuling {
  return {
    statement: statement.text,
    under: formatContext(statement),
    verdict,
    quotes: findLines(evidence, [...figures.flatMap((entry) => entry.at), ...at]).map(
      ({ segment }) => segment.span.text,
    ),
    derivations: figures.flatMap(({ figure, arithmetic }) => (arithmetic ? { figure, arithmetic } : [])),
    exemptions: figures.flatMap(({ figure, exemption }) => (exemption ? { figure, reason: exemption } : [])),
    confirmed,
    reason,
  };
}

/** Has a judge rule on `statements`, and checks each ruling. `earlierClaims` are those whose derived figures they can use. */
export async function judgeStatements(
  evidence: EvidenceSet,
  statements: TracedStatement[],
  earlierClaims: Claim[],
  { consult, votes, rulingLog }: JudgeOptions,
): Promise<Map<TracedStatement, Assessment>> {
  const hints = assessInDependencyOrder(statements, earlierClaims, assessOffline);
  const rulings = new Map<TracedStatement, Ruling>();
  const agreements = new Map<string, boolean>();
  let assessments = new Map<TracedStatement, JudgedAssessment>();
  const verifyAll = (isAgreedByDefault: boolean): void => {
    assessments = assessInDependencyOrder(statements, earlierClaims, (statement, earlier) =>
      verifyRuling(
        evidence,
        statement,
        rulings.get(statement) as Ruling,
        earlier,
        (request) => agreements.get(getRequestKey(request)) ?? isAgreedByDefault,
      ),
    );
  };
  // Many statements share one request's excerpts, so what was not found may still be there.
  const isThinlyCovered = !isSentWhole(evidence) && statements.length > MAX_WELL_COVERED_STATEMENTS;
  const findRejection = (statement: TracedStatement): string | undefined =>
    isThinlyCovered && rulings.get(statement)?.verdict === 'unsupported'
      ? NOT_FOUND
      : assessments.get(statement)?.rejection;
  const ask = (asked: TracedStatement[], isSkeptical: boolean): Promise<Ruling[]> => {
    const others = [...assessments].flatMap(([statement, { claim }]) =>
      claim?.derived && !asked.includes(statement) ? claim : [],
    );
    const options = {
      earlierClaims: [...earlierClaims, ...others],
      isSkeptical,
      isRepeated: isSkeptical || asked.length > BATCH_SIZE,
    };
    const questions = asked.map(
      (statement): Question => ({
        statement,
        supports: hints.get(statement)?.supports ?? new Map(),
        rejection: findRejection(statement),
      }),
    );
    return askInBatches(consult, questions, BATCH_SIZE, (judge, batch) =>
      requestRulings(judge, evidence, batch, options),
    );
  };
  const rule = async (asked: TracedStatement[]): Promise<void> => {
    if (asked.length === 0) return;
    for (const [index, ruling] of (await ask(asked, false)).entries())
      rulings.set(asked[index] as TracedStatement, ruling);
    verifyAll(true);
  };

  await rule(statements);
  // A wrong citation is the judge's slip, so it is asked again before the writer is blamed.
  await rule(statements.filter(findRejection));

  const requests = [...assessments.values()].flatMap(({ exemptionRequests }) => exemptionRequests);
  for (const [index, isAgreed] of (await askInBatches(consult, requests, BATCH_SIZE * 2, confirmExemptions)).entries())
    agreements.set(getRequestKey(requests[index] as ExemptionRequest), isAgreed);
  if (agreements.values().some((isAgreed) => !isAgreed)) verifyAll(false);
  for (const [statement, ruling] of rulings) {
    const answers =
      assessments.get(statement)?.exemptionRequests.map((request) => agreements.get(getRequestKey(request))) ?? [];
    rulingLog?.push(
      toGivenRuling(evidence, statement, ruling, answers.length > 0 ? answers.every(Boolean) : undefined),
    );
  }

  const weak = votes > 1 ? statements.filter((statement) => assessments.get(statement)?.claim?.status === 'weak') : [];
  const ballots: Ruling[][] = [];
  for (let vote = 0; weak.length > 0 && vote < votes; vote++) ballots.push(await ask(weak, true));
  for (const [index, statement] of weak.entries()) {
    const cast = ballots.flatMap((ballot) => ballot[index] ?? []);
    rulingLog?.push(...cast.map((ruling) => toGivenRuling(evidence, statement, ruling)));
    const refutations = cast.filter(({ verdict }) => verdict === 'contradicted' || verdict === 'unsupported');
    if (refutations.length * 2 >= votes) rulings.set(statement, refutations[0] as Ruling);
  }
  // What rests on a refuted figure falls with it.
  if (weak.length > 0) verifyAll(false);
  return new Map(
    [...assessments].map(([statement, { claim, findings, exemptions }]) => {
      const awaitsFigure = findings.length > 0 && statement.figures.some(isUnlocated);
      return [statement, { claim, findings, exemptions, awaitsFigure }];
    }),
  );
}
