import './runs.css';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Activity, Play, Search, SearchX } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { Link } from 'react-router';
import { call } from '../api/client.ts';
import { POLL_MS, useCan } from '../api/queries.ts';
import { Choice } from '../ui/choice.tsx';
import { useChoices, useIsPhone, useIsRested, useSettled } from '../ui/hooks.ts';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { labelOf } from '../ui/status.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { RunRow, RunsHeader } from './run-row.tsx';

const STATUSES = ['running', 'waiting', 'over_budget', 'paused', 'failed', 'passed', 'cancelled'] as const;

export function RunsPage(): ReactNode {
  const [choices, choose] = useChoices();
  const [typed, setTyped] = useState(choices.search ?? '');
  const status = STATUSES.find((one) => one === choices.status);
  const { workflow } = choices;
  const filter = { status: status && [status], workflow, search: useSettled(typed.trim(), 200) || undefined };
  const query = useInfiniteQuery({
    queryKey: ['listRuns', filter],
    queryFn: ({ pageParam: cursor, signal }) => call('listRuns', { ...filter, cursor, limit: 200 }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    // Each page is read again, so a long list asks less often, and is not kept for the next visit.
    refetchInterval: ({ state }) => POLL_MS * (state.data?.pages.length ?? 1),
    gcTime: 0,
  });
  const runs = useMemo(() => query.data?.pages.flatMap((page) => page.runs) ?? [], [query.data]);
  const workflows = useMemo(
    () => [...new Set([workflow ?? [], runs.map((run) => run.workflow)].flat())].sort(),
    [runs, workflow],
  );
  const isRested = useIsRested(query);
  const isPhone = useIsPhone();
  const start = useCan('run') && (
    <Link className="button primary" to="/workflows">
      <Play />
      Start a run
    </Link>
  );
  const clear = (
    <button
      type="button"
      className="button"
      onClick={() => {
        setTyped('');
        choose({ status: '', workflow: '', search: '' });
      }}
    >
      Clear the filters
    </button>
  );
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon={SearchX} title="No run matches" action={clear} />
  ) : (
    <Empty icon={Activity} title="No runs yet" action={start}>
      Runs appear here as they start, whether from the console, the command line, a schedule or the API.
    </Empty>
  );

  return (
    <Page title="Runs" actions={start}>
      <div className="toolbar">
        <label className="search">
          <Search />
          <input
            type="search"
            aria-label="Search runs"
            placeholder="Search runs"
            value={typed}
            onChange={({ target }) => {
              setTyped(target.value);
              choose({ search: target.value });
            }}
          />
        </label>
        <select
          aria-label="Workflow"
          value={workflow ?? ''}
          onChange={({ target }) => choose({ workflow: target.value })}
        >
          <option value="">All workflows</option>
          {workflows.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <Choice<string>
          label="Status"
          value={status ?? ''}
          options={[['', 'All'], ...STATUSES.map((one): [string, string] => [one, labelOf(one)])]}
          onChange={(chosen) => choose({ status: chosen })}
        />
      </div>
      <Loaded query={query}>
        {() =>
          runs.length === 0 ? (
            empty
          ) : (
            <VirtualList
              key={JSON.stringify(filter)}
              label="Runs"
              items={runs}
              rowHeight={isPhone ? 64 : 44}
              keyOf={(run) => run.id}
              header={<RunsHeader />}
              onNearEnd={
                query.hasNextPage && isRested ? () => query.fetchNextPage({ cancelRefetch: false }) : undefined
              }
            >
              {(run) => <RunRow run={run} />}
            </VirtualList>
          )
        }
      </Loaded>
    </Page>
  );
}
