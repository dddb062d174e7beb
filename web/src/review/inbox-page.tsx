import './review.css';
import { CircleCheck, Hand, Inbox, MessageCircleQuestion, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useFollowRun } from '../api/follow-run.ts';
import { POLL_MS, useApi, useWholeList } from '../api/queries.ts';
import type { RunGraph, StepRef } from '../api/types.ts';
import { useChoices } from '../ui/hooks.ts';
import { linkToRun } from '../ui/links.ts';
import { Page } from '../ui/page.tsx';
import { SidePanel } from '../ui/side-panel.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Age } from '../ui/time.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Review } from './review.tsx';

export function InboxPage(): ReactNode {
  const [{ run, step }, choose] = useChoices();
  const query = useWholeList('listInbox', { limit: 500 }, (page) => page.items, POLL_MS);
  return (
    <Page title="Inbox">
      <Loaded query={query}>
        {(items) =>
          items.length === 0 && !step ? (
            <Empty icon={Inbox} title="Nothing is waiting for you">
              Approvals, agents’ questions and work that its gates gave up on appear here.
            </Empty>
          ) : (
            <div className="split inbox">
              <VirtualList
                label="Waiting steps"
                items={items}
                rowHeight={88}
                keyOf={(item) => `${item.run} ${item.step}`}
              >
                {(item) => (
                  <button
                    type="button"
                    className="list-row inbox-row"
                    aria-pressed={item.run === run && item.step === step}
                    onClick={() => choose({ run: item.run, step: item.step })}
                  >
                    <span className="row">
                      {item.kind === 'question' ? (
                        <MessageCircleQuestion className="toned" data-tone="accent" role="img" aria-label="Question" />
                      ) : (
                        <ShieldAlert className="toned" data-tone="warn" role="img" aria-label="Review" />
                      )}
                      <strong className="clipped grow">{item.step}</strong>
                      <span className="muted small nowrap">
                        <Age time={item.since} />
                      </span>
                    </span>
                    <span className="clipped">{item.reason}</span>
                    <span className="clipped muted small">
                      {item.run} · {item.workflow}
                    </span>
                  </button>
                )}
              </VirtualList>
              {run && step ? (
                <Chosen
                  key={`${run} ${step}`}
                  run={run}
                  step={step}
                  next={items.find((item) => item.run !== run || item.step !== step)}
                />
              ) : (
                <div className="pane idle">
                  <Empty icon={Hand} title="Choose a step">
                    What you need to decide on it appears here.
                  </Empty>
                </div>
              )}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Chosen({ run, step, next }: StepRef & { next: StepRef | undefined }): ReactNode {
  const [, choose] = useChoices();
  const query = useApi('getGraph', { run });
  const goOn = next && (
    <button type="button" className="button" onClick={() => choose({ run: next.run, step: next.step })}>
      Open the next
    </button>
  );
  const title = (
    <>
      <h2 className="clipped">{step}</h2>
      <Link className="link clipped" to={linkToRun(run, 'graph', { step })}>
        {run}
      </Link>
    </>
  );
  return (
    <SidePanel label={`Step ${step}`} title={title} onClose={() => choose({ run: '', step: '' })}>
      <Loaded query={query}>{(graph) => <LiveReview run={graph} step={step} goOn={goOn} />}</Loaded>
    </SidePanel>
  );
}

function LiveReview({ run, step, goOn }: { run: RunGraph; step: string; goOn: ReactNode }): ReactNode {
  useFollowRun(run);
  const node = run.nodes.find(({ id }) => id === step);
  if (node?.status !== 'waiting')
    return (
      <Empty icon={CircleCheck} title="This no longer waits for you" action={goOn}>
        {node && `${step} is now ${node.status}.`}
      </Empty>
    );
  return (
    <div className="scroller padded stack loose">
      <Review run={run} node={node} />
    </div>
  );
}
