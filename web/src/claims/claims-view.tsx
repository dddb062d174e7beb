import { ChevronDown, ChevronUp, MousePointerClick, ShieldCheck } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useApi } from '../api/queries.ts';
import type { ClaimView, GraphNode, MarkedDocument, RunGraph } from '../api/types.ts';
import { listLeaves } from '../run/nodes.ts';
import { CloseButton } from '../ui/dialog.tsx';
import { useChoices } from '../ui/hooks.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { StatusBadge } from '../ui/status.tsx';
import { ClaimSource } from './claim-source.tsx';
import { Documents } from './documents.tsx';

const KINDS = ['verified', 'repaired', 'weak', 'estimate', 'unconfirmed', 'unchecked', 'failed'] as const;
/** A list of more than this is no way to choose, and a step's own panel leads here too. */
const MOST_OFFERED = 200;

export function ClaimsView({ run }: { run: RunGraph }): ReactNode {
  const [choices, choose] = useChoices();
  const written = useMemo(
    () =>
      listLeaves(run.nodes).filter(
        ({ kind, status }) => !['approval', 'joint'].includes(kind) && ['passed', 'waiting', 'failed'].includes(status),
      ),
    [run.nodes],
  );
  const byAgents = written.filter(({ kind }) => kind !== 'run');
  const node = written.find(({ id }) => id === choices.step) ?? byAgents.at(-1);
  if (!node)
    return (
      <Empty icon={ShieldCheck} title="No agent has finished yet">
        Once one has, what it wrote appears here, with each claim marked and traced to its source.
      </Empty>
    );
  const offered = [...new Set([...byAgents.slice(-MOST_OFFERED), node])];
  const picker = (
    <select aria-label="Step" value={node.id} onChange={({ target }) => choose({ step: target.value, claim: '' })}>
      {offered.map(({ id }) => (
        <option key={id}>{id}</option>
      ))}
    </select>
  );
  return <StepClaims run={run.id} node={node} picker={picker} />;
}

function StepClaims({ run, node, picker }: { run: string; node: GraphNode; picker: ReactNode }): ReactNode {
  const [choices, choose] = useChoices();
  const query = useApi('getClaims', { run, step: node.id });
  const claims = query.data?.documents.flatMap((document) => document.claims) ?? [];
  const chosen = claims.find(({ number }) => String(number) === choices.claim);
  const select = (number: number | undefined): void => choose({ step: node.id, claim: String(number ?? '') });
  const having = (kind: (typeof KINDS)[number]): ClaimView[] =>
    claims.filter(({ status, repaired }) => (kind === 'repaired' ? repaired : status === kind));
  const selectNext = (among: ClaimView[]): void =>
    select((among.find(({ number }) => number > (chosen?.number ?? 0)) ?? among[0])?.number);

  const render = ({ documents }: { documents: MarkedDocument[] }): ReactNode =>
    documents.length === 0 ? (
      <Empty icon={ShieldCheck} title="This step wrote no text" />
    ) : (
      <div className="split claims">
        <div key={node.id} className="scroller padded stack">
          <Documents documents={documents} selected={chosen?.number} onSelect={select} />
        </div>
        {chosen ? (
          <section className="source pane" aria-label="Source of the claim" aria-live="polite">
            <header className="row">
              <h2 className="grow">
                Claim {chosen.number} <span className="faint">of {claims.length}</span>
              </h2>
              <button
                type="button"
                className="button quiet square"
                aria-label="Previous claim"
                onClick={() => select(chosen.number - 1 || claims.length)}
              >
                <ChevronUp />
              </button>
              <button
                type="button"
                className="button quiet square"
                aria-label="Next claim"
                onClick={() => selectNext(claims)}
              >
                <ChevronDown />
              </button>
              <CloseButton onClose={() => select(undefined)} />
            </header>
            <ClaimSource key={chosen.number} run={run} claim={chosen} />
          </section>
        ) : (
          <div className="source pane idle">
            <Empty icon={MousePointerClick} title={claims.length > 0 ? 'Choose a claim' : 'No claims are marked'}>
              {claims.length > 0
                ? 'The passage that it rests on appears here.'
                : 'The facts gate found none, was waived, or judged work that a person then replaced.'}
            </Empty>
          </div>
        )}
      </div>
    );
  return (
    <>
      <div className="toolbar">
        {picker}
        {node.status !== 'passed' && <StatusBadge status={node.status}>Has not passed</StatusBadge>}
        {KINDS.filter((kind) => having(kind).length > 0).map((kind) => (
          <button
            key={kind}
            type="button"
            className="claim-count"
            title={`Go to the next ${kind} claim`}
            onClick={() => selectNext(having(kind))}
          >
            <StatusBadge status={kind}>
              {having(kind).length} {kind}
            </StatusBadge>
          </button>
        ))}
      </div>
      <Loaded query={query}>{render}</Loaded>
    </>
  );
}
