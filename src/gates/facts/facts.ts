import { Breather } from '../../core/breather.ts';
import type { Source } from '../../core/evidence.ts';
import { type Claim, measureCoverage } from '../../core/run.ts';
import { hashOf } from '../../store/blobs.ts';
import type { Decision, Document } from '../gate.ts';
import { type Assessment, assessInDependencyOrder } from './assessment.ts';
import { EvidenceSet } from './evidence/evidence-set.ts';
import type { JudgeOptions } from './judge/judge-statements.ts';
import { assessOffline } from './offline.ts';
import { getStatementKey, listStatements, type Statement } from './statements.ts';
import { type TracedStatement, traceStatement } from './trace.ts';

/** How often statements go back to the judge because other statements have since derived figures. */
const MAX_RETURNS = 3;

/** A statement's assessment, with the length of the evidence and a digest of the derived figures that it was made with. */
export interface RememberedAssessment {
  assessment: Assessment;
  evidenceLength: number;
  workedOut?: string | undefined;
}

export interface JudgeConfig extends JudgeOptions {
  /** By statement key. It outlives one round of the gate, so that a repair pays only for what it changed. */
  memory: Map<string, RememberedAssessment>;
}

/** The `facts` gate, or with no `judge` its model-free stage. `earlierClaims` passed it in earlier steps. */
export async function checkFacts(
  documents: Document[],
  sources: Source[],
  judge?: JudgeConfig,
  earlierClaims: Claim[] = [],
): Promise<Decision> {
  const evidence = new EvidenceSet(sources);
  for (const { indexed } of evidence.sources) await indexed.buildIndexes();
  const statements = documents.flatMap(listStatements);
  const distinct = new Map(statements.map((statement) => [getStatementKey(statement), statement]));
  const assessments = judge
    ? await assessWithJudge(evidence, distinct, earlierClaims, judge)
    : await assessWithoutJudge(evidence, distinct, earlierClaims);

  const located = statements.map((statement) => ({
    where: statement.where,
    ...(assessments.get(getStatementKey(statement)) as Assessment),
  }));
  const claims = located.flatMap(({ where, claim }) => (claim ? { ...claim, where } : []));
  const findings = located.flatMap(({ where, findings }) => findings.map((finding) => ({ ...finding, where })));
  const exemptions = located.flatMap(({ where, exemptions = [] }) =>
    exemptions.map((exemption) => ({ ...exemption, where })),
  );
  return { findings, claims, coverage: measureCoverage(claims), ...(exemptions.length > 0 && { exemptions }) };
}

function traceStatements(evidence: EvidenceSet, statements: Iterable<Statement>): Promise<TracedStatement[]> {
  return new Breather().map([...statements], (statement) => traceStatement(evidence, statement));
}

async function assessWithoutJudge(
  evidence: EvidenceSet,
  statements: Map<string, Statement>,
  earlierClaims: Claim[],
): Promise<Map<string, Assessment>> {
  const assessments = assessInDependencyOrder(
    await traceStatements(evidence, statements.values()),
    earlierClaims,
    assessOffline,
  );
  return new Map([...assessments].map(([statement, assessment]) => [getStatementKey(statement), assessment]));
}

async function assessWithJudge(
  evidence: EvidenceSet,
  statements: Map<string, Statement>,
  earlierClaims: Claim[],
  judge: JudgeConfig,
): Promise<Map<string, Assessment>> {
  const { BATCH_SIZE, judgeStatements } = await import('./judge/judge-statements.ts');
  const { memory } = judge;
  const evidenceLength = evidence.length;
  const listDerivingClaims = (): Claim[] =>
    [...earlierClaims, ...statements.keys().flatMap((key) => [memory.get(key)?.assessment.claim ?? []].flat())].filter(
      ({ derived }) => derived,
    );
  const computeDigest = (claims: Claim[]): string | undefined =>
    claims.length > 0 ? hashOf(JSON.stringify(claims.map(({ text }) => text).sort())) : undefined;
  const listStatementsWhere = (isOpen: (known: RememberedAssessment | undefined) => boolean): Statement[] =>
    [...statements].filter(([key]) => isOpen(memory.get(key))).map(([, statement]) => statement);

  // What failed can pass unchanged, once the agent has fetched a source for it.
  let open = listStatementsWhere(
    (known) => !known || (known.assessment.findings.length > 0 && known.evidenceLength !== evidenceLength),
  );
  for (let returnCount = 0; returnCount <= MAX_RETURNS; returnCount++) {
    const claimsBefore = listDerivingClaims();
    const assessments = await judgeStatements(evidence, await traceStatements(evidence, open), claimsBefore, judge);
    for (const [statement, assessment] of assessments)
      memory.set(getStatementKey(statement), { assessment, evidenceLength });
    const workedOut = computeDigest(listDerivingClaims());
    // The judge of a single batch has seen what its statements derive.
    const seen = open.length <= BATCH_SIZE ? workedOut : computeDigest(claimsBefore);
    for (const [statement, assessment] of assessments)
      if (assessment.findings.length > 0)
        memory.set(getStatementKey(statement), { assessment, evidenceLength, workedOut: seen });
    open = listStatementsWhere(
      (known) => Boolean(workedOut && known?.assessment.awaitsFigure) && known?.workedOut !== workedOut,
    );
    if (open.length === 0) break;
  }
  return new Map([...statements.keys()].map((key) => [key, memory.get(key)?.assessment as Assessment]));
}
