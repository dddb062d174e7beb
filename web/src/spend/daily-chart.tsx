import { type ReactNode, useState } from 'react';
import type { Output } from '../api/types.ts';
import { formatUsd, listTicks, percent } from '../ui/format.ts';

/** The dearest workflows get a colour each, and the rest share the last. */
const COLOURS = 5;
const dayFormat = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

type Rows = Output<'getSpend'>['rows'];

const sum = (rows: Rows): number => rows.reduce((total, row) => total + row.costUsd, 0);
const formatDay = (day: string): string => dayFormat.format(new Date(day));

function splitIntoSeries(rows: Rows): { name: string; rows: Rows }[] {
  const all = [...new Set(rows.map((row) => row.workflow))]
    .map((name) => ({ name: name ?? '', rows: rows.filter((row) => row.workflow === name) }))
    .sort((a, b) => sum(b.rows) - sum(a.rows));
  const rest = all.slice(COLOURS).flatMap((series) => series.rows);
  return [...all.slice(0, COLOURS), ...(rest.length > 0 ? [{ name: 'All others', rows: rest }] : [])];
}

/** A stacked column for each day. The legend has the figures: the period's, or those of the day pointed at. */
export function DailyChart({ days, rows }: { days: string[]; rows: Rows }): ReactNode {
  const [pointed, setPointed] = useState<string>();
  const dated = rows.filter((row) => row.day);
  const series = splitIntoSeries(dated);
  const on = (day: string | undefined, some: Rows): number => sum(some.filter((row) => row.day === (day ?? row.day)));
  const ticks = listTicks(Math.max(...days.map((day) => on(day, dated))), 4);
  const top = ticks.at(-1) ?? 1;
  const labelEvery = Math.ceil(days.length / 5);
  return (
    <>
      <div className="chart" onPointerLeave={() => setPointed(undefined)}>
        {ticks.map((tick) => (
          <span key={tick} className="chart-line" style={{ bottom: percent(tick, top) }}>
            <span>{formatUsd(tick)}</span>
          </span>
        ))}
        {days.map((day, at) => (
          <button
            key={day}
            type="button"
            className="chart-day"
            tabIndex={on(day, dated) > 0 ? 0 : -1}
            aria-label={`${formatDay(day)}: ${formatUsd(on(day, dated))}`}
            onPointerEnter={() => setPointed(day)}
            onFocus={() => setPointed(day)}
            onBlur={() => setPointed(undefined)}
          >
            {series.map(({ name, rows: own }, colour) => (
              <i key={name} data-series={colour} style={{ height: percent(on(day, own), top) }} />
            ))}
            {(days.length - 1 - at) % labelEvery === 0 && <span>{formatDay(day)}</span>}
          </button>
        ))}
      </div>
      <p className="legend">
        <strong>{pointed ? formatDay(pointed) : 'All days'}</strong>
        {series.map(({ name, rows: own }, colour) => (
          <span key={name} className="row">
            <i data-series={colour} />
            <span className="muted">{name}</span> {formatUsd(on(pointed, own))}
          </span>
        ))}
      </p>
    </>
  );
}
