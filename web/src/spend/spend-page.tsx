import { keepPreviousData } from '@tanstack/react-query';
import { ChartColumn } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/queries.ts';
import type { Input, Output } from '../api/types.ts';
import { Choice } from '../ui/choice.tsx';
import { formatUsd } from '../ui/format.ts';
import { useChoices } from '../ui/hooks.ts';
import { linkToRun } from '../ui/links.ts';
import { CapMeter } from '../ui/meters.tsx';
import { Page, Sheet } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { labelOf } from '../ui/status.tsx';
import { BarList } from './bar-list.tsx';
import { DailyChart } from './daily-chart.tsx';

const DAY_MS = 86_400_000;
const RANGES = ['7', '30', '90'];
const DIMENSIONS = ['workflow', 'run', 'step', 'model', 'role', 'principal'] as const;
const LIVE = { refetchInterval: 15_000, placeholderData: keepPreviousData };

type Spend = Output<'getSpend'>;

export function SpendPage(): ReactNode {
  const [choices, choose] = useChoices();
  const range = RANGES.find((one) => one === choices.days) ?? '30';
  const scripted = choices.ledger === 'scripted';
  const days = Array.from({ length: Number(range) }, (_, back) =>
    new Date(Date.now() - back * DAY_MS).toISOString().slice(0, 10),
  ).reverse();
  const scope = { since: days[0], scripted };
  const query = useApi('getSpend', { ...scope, by: ['day', 'workflow'] }, LIVE);
  const actions = (
    <>
      <Choice
        label="Ledger"
        value={scripted ? 'scripted' : ''}
        options={[
          ['', 'Real'],
          ['scripted', 'Scripted'],
        ]}
        onChange={(ledger) => choose({ ledger })}
      />
      <Choice
        label="Period"
        value={range}
        options={RANGES.map((one) => [one, `${one} days`])}
        onChange={(one) => choose({ days: one })}
      />
    </>
  );
  const showScripted = !scripted && (
    <button type="button" className="button" onClick={() => choose({ ledger: 'scripted' })}>
      Show scripted runs
    </button>
  );
  return (
    <Page title="Spend" actions={actions}>
      <Loaded query={query}>
        {(spend) =>
          spend.rows.length + spend.caps.length === 0 ? (
            <Empty icon={ChartColumn} title={`Nothing was spent in the last ${range} days`} action={showScripted}>
              What scripted runs would have cost is kept in a ledger of its own.
            </Empty>
          ) : (
            <Sheet>
              {scripted && (
                <p className="muted">This is what scripted runs would have cost. None of it was really spent.</p>
              )}
              <Totals spend={spend} days={days} />
              {spend.caps.length > 0 && <Caps caps={spend.caps} />}
              <section className="card stack">
                <h2>Each day, in UTC</h2>
                <DailyChart days={days} rows={spend.rows} />
              </section>
              <Breakdown scope={scope} />
            </Sheet>
          )
        }
      </Loaded>
    </Page>
  );
}

function Totals({ spend: { rows, costUsd }, days }: { spend: Spend; days: string[] }): ReactNode {
  const sum = (pick: (row: Spend['rows'][number]) => number): number => rows.reduce((all, row) => all + pick(row), 0);
  const totals = {
    [`In ${days.length} days`]: formatUsd(costUsd),
    Today: formatUsd(sum((row) => (row.day === days.at(-1) ? row.costUsd : 0))),
    'Model calls': sum((row) => row.calls ?? 0).toLocaleString('en-US'),
    'Estimated, for lost usage': formatUsd(sum((row) => row.estimatedUsd)),
  };
  return (
    <dl className="totals">
      {Object.entries(totals).map(([name, value]) => (
        <div key={name} className="card">
          <dt className="muted">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Caps({ caps }: Pick<Spend, 'caps'>): ReactNode {
  return (
    <section className="card stack">
      <h2>Caps</h2>
      <div className="caps">
        {caps.map(({ principal, period, capUsd, spentUsd, heldUsd }) => (
          <div key={`${principal} ${period}`} className="stack tight">
            <div className="row">
              <strong className="clipped">{principal}</strong>
              <span className="tag">{labelOf(period)}</span>
              <span className="grow" />
              <span>
                {formatUsd(spentUsd)} <span className="faint">/ {formatUsd(capUsd)}</span>
              </span>
            </div>
            <CapMeter spent={spentUsd} held={heldUsd} cap={capUsd} />
            <p className="muted small">
              {formatUsd(Math.max(0, capUsd - spentUsd - heldUsd))} left
              {heldUsd > 0 && `, after ${formatUsd(heldUsd)} held for calls in flight`}
            </p>
          </div>
        ))}
      </div>
    </section>
  );
}

function Breakdown({ scope }: { scope: Input<'getSpend'> }): ReactNode {
  const [choices, choose] = useChoices();
  const by = DIMENSIONS.find((one) => one === choices.by) ?? 'workflow';
  const query = useApi('getSpend', { ...scope, by: [by] }, { refetchInterval: LIVE.refetchInterval });
  return (
    <section className="card stack breakdown">
      <header className="row wrap">
        <h2 className="grow">Where it went</h2>
        <Choice
          label="Split by"
          value={by}
          options={DIMENSIONS.map((one) => [one, labelOf(one)])}
          onChange={(one) => choose({ by: one })}
        />
      </header>
      <Loaded query={query}>
        {({ rows }) => (
          <BarList
            bars={rows.map(({ [by]: name, costUsd }) => ({
              key: name ?? '',
              label:
                name && by === 'run' ? (
                  <Link className="link" to={linkToRun(name)}>
                    {name}
                  </Link>
                ) : (
                  (name ?? 'Pruned runs')
                ),
              costUsd,
            }))}
          />
        )}
      </Loaded>
    </section>
  );
}
