import { ChevronRight } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { GraphNode, RunGraph } from '../api/types.ts';
import { Choice } from '../ui/choice.tsx';
import { count, formatSpan, listTicks, percent } from '../ui/format.ts';
import { useChoices, useIsPhone, useNow } from '../ui/hooks.ts';
import { StatusIcon, toneOf } from '../ui/status.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { groupInstances } from './nodes.ts';
import { makeTimeScale } from './time-scale.ts';

/** Ticks are round in the largest of these that the run lasts five of. */
const UNITS_MS = [3_600_000, 60_000, 1];

export function TimelineView({ run }: { run: RunGraph }): ReactNode {
  const [{ step: chosen, only = '' }, choose] = useChoices();
  const [opened, setOpened] = useState(() => run.nodes.flatMap(({ id, of }) => (id === chosen && of) || []));
  const instances = useMemo(() => groupInstances(run.nodes), [run.nodes]);
  const critical = useMemo(() => new Set(run.criticalPath), [run.criticalPath]);
  const rows = useMemo(
    () => run.nodes.filter(({ id, of }) => (only ? critical.has(id) : of === undefined || opened.includes(of))),
    [run.nodes, only, critical, opened],
  );
  const now = useNow(run.endedAt ? undefined : 1000);
  const end = run.endedAt ? Date.parse(run.endedAt) : now;
  const { length, folds, place, placeTick } = useMemo(() => makeTimeScale(run.nodes, end), [run.nodes, end]);
  const unit = UNITS_MS.find((ms) => length >= 5 * ms) ?? 1;
  const ticks = listTicks(length / unit, useIsPhone() || chosen ? 4 : 10)
    .map((tick) => tick * unit)
    .filter((tick) => placeTick(tick) < length * 0.9);

  const hatching = folds.map((fold) => (
    <span
      key={fold.from}
      className="fold"
      title={`No step worked for ${formatSpan(fold.to - fold.from)}`}
      style={{ left: percent(fold.at, length), width: percent(fold.length, length) }}
    />
  ));

  function renderRow(node: GraphNode): ReactNode {
    const { id, status, startedAt, endedAt } = node;
    const from = startedAt ? Date.parse(startedAt) : undefined;
    const to = endedAt ? Date.parse(endedAt) : end;
    const own = instances.get(id);
    const isOpen = opened.includes(id);
    return (
      <>
        {own && !only && (
          <button
            type="button"
            className="button quiet square expander"
            aria-label={`Instances of ${id}`}
            aria-expanded={isOpen}
            onClick={() => setOpened(isOpen ? opened.filter((other) => other !== id) : [...opened, id])}
          >
            <ChevronRight className="chevron" />
          </button>
        )}
        <button
          type="button"
          className="timeline-row list-row"
          aria-pressed={id === chosen}
          onClick={() => choose({ step: id })}
        >
          <span className={node.of ? 'row nested' : 'row'}>
            <StatusIcon status={status} />
            <span className="clipped">{id}</span>
            {own && <span className="tag">{own.length.toLocaleString('en-US')}</span>}
            {critical.has(id) && <span className="unseen">on the critical path</span>}
          </span>
          <span className="track">
            {hatching}
            {from !== undefined && (
              <i
                className={critical.has(id) ? 'critical' : undefined}
                data-tone={toneOf(status)}
                style={{ left: percent(place(from), length), width: percent(place(to) - place(from), length) }}
              />
            )}
          </span>
          <span className="muted small">{from === undefined ? '' : formatSpan(to - from)}</span>
        </button>
      </>
    );
  }

  const axis = (
    <div className="timeline-row list-header" aria-hidden>
      <span>Step</span>
      <span className="track">
        {ticks.map((tick) => (
          <span key={tick} className="tick" style={{ left: percent(placeTick(tick), length) }}>
            {tick === 0 ? '0' : formatSpan(tick).replace(/\.0(?=s)|(?<=\D)00\w$/, '')}
          </span>
        ))}
      </span>
      <span>Took</span>
    </div>
  );
  return (
    <>
      <div className="toolbar">
        <Choice
          label="Steps shown"
          value={only}
          options={[
            ['', 'All steps'],
            ['critical', 'Critical path'],
          ]}
          onChange={(one) => choose({ only: one })}
        />
        <span className="muted small">
          Solid bars are the critical path: the {count(critical.size, 'step')} that set the run’s length.
          {folds.length > 0 &&
            ` Hatching stands for ${formatSpan(folds.reduce((ms, { from, to }) => ms + to - from, 0))} in which no step worked.`}
        </span>
      </div>
      <VirtualList label="Steps" items={rows} rowHeight={36} keyOf={({ id }) => id} header={axis}>
        {renderRow}
      </VirtualList>
    </>
  );
}
