import { CalendarClock, CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { POLL_MS, useApi } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { Facts } from '../ui/blocks.tsx';
import { formatMoment } from '../ui/format.ts';
import { linkToRun } from '../ui/links.ts';
import { Page, Sheet } from '../ui/page.tsx';
import { Empty, Loaded, Notice } from '../ui/states.tsx';
import { labelOf, StatusBadge } from '../ui/status.tsx';
import { Age } from '../ui/time.tsx';

export function SchedulesPage(): ReactNode {
  const query = useApi('listSchedules', {}, { refetchInterval: POLL_MS });
  return (
    <Page title="Schedules">
      <Loaded query={query}>
        {({ schedules }) =>
          schedules.length === 0 ? (
            <Empty icon={CalendarClock} title="Nothing is scheduled">
              To start runs by the clock, add <code>schedules</code> to <code>gatework.yaml</code>.
            </Empty>
          ) : (
            <Sheet>
              {schedules.map((schedule) => (
                <Schedule key={schedule.name} schedule={schedule} />
              ))}
            </Sheet>
          )
        }
      </Loaded>
    </Page>
  );
}

function Schedule({ schedule }: { schedule: Output<'listSchedules'>['schedules'][number] }): ReactNode {
  const { name, cron, timezone, workflow, principal, overlap, missed, nextAt, problem, ticks } = schedule;
  return (
    <section className="card stack">
      <header className="row wrap">
        <CalendarClock className="toned" data-tone="accent" />
        <h2 className="grow">{name}</h2>
        <span className="muted">
          {nextAt ? (
            <>
              Next <Age time={nextAt} />
            </>
          ) : (
            'Never due again'
          )}
        </span>
      </header>
      {problem && (
        <Notice tone="bad" icon={CircleAlert}>
          {problem}
        </Notice>
      )}
      <Facts
        rows={{
          When: <code>{cron}</code>,
          'Time zone': timezone,
          Workflow: workflow,
          Principal: principal,
          'On overlap': labelOf(overlap),
          'Missed ticks': labelOf(missed),
        }}
      />
      {ticks.length === 0 ? (
        <p className="muted">It has not been due yet.</p>
      ) : (
        <table className="table">
          <thead>
            <tr>
              <th>Outcome</th>
              <th>Due</th>
              <th>Run</th>
            </tr>
          </thead>
          <tbody>
            {ticks.map(({ dueAt, outcome, run, status, reason }) => (
              <tr key={dueAt}>
                <td>
                  <StatusBadge status={status ?? outcome} />
                </td>
                <td className="muted">{formatMoment(dueAt)}</td>
                <td>
                  {run && (
                    <Link className="link" to={linkToRun(run)}>
                      {run}
                    </Link>
                  )}
                  {reason && <p className="muted">{reason}</p>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
