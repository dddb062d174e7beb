import { Webhook } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { POLL_MS, useApi } from '../api/queries.ts';
import type { Output } from '../api/types.ts';
import { count } from '../ui/format.ts';
import { linkToRun } from '../ui/links.ts';
import { Page, Sheet } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { StatusBadge } from '../ui/status.tsx';
import { Age } from '../ui/time.tsx';

const SHOWN = 200;

export function WebhooksPage(): ReactNode {
  const query = useApi('listDeliveries', { limit: SHOWN }, { refetchInterval: POLL_MS });
  return (
    <Page title="Webhooks">
      <Loaded query={query}>
        {({ deliveries }) =>
          deliveries.length === 0 ? (
            <Empty icon={Webhook} title="No message has been sent">
              To be told when a run ends or needs you, add <code>webhooks</code> to <code>gatework.yaml</code>.
            </Empty>
          ) : (
            <Sheet>
              <p className="muted">The latest {count(deliveries.length, 'message')}, newest first.</p>
              <table className="table">
                <thead>
                  <tr>
                    {['Status', 'Webhook', 'Event', 'Run', 'Attempts', 'When'].map((name) => (
                      <th key={name}>{name}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {deliveries.map((delivery) => (
                    <Delivery key={`${delivery.webhook} ${delivery.id}`} delivery={delivery} />
                  ))}
                </tbody>
              </table>
            </Sheet>
          )
        }
      </Loaded>
    </Page>
  );
}

function Delivery({ delivery }: { delivery: Output<'listDeliveries'>['deliveries'][number] }): ReactNode {
  const { status, webhook, type, run, attempts, error, retryAt, at } = delivery;
  return (
    <tr>
      <td>
        <StatusBadge status={status} />
      </td>
      <td>{webhook}</td>
      <td>
        <code>{type}</code>
      </td>
      <td>
        {run && (
          <Link className="link" to={linkToRun(run)}>
            {run}
          </Link>
        )}
      </td>
      <td className="muted">
        {count(attempts, 'attempt')}
        {retryAt && (
          <>
            , next <Age time={retryAt} />
          </>
        )}
        {error && (
          <p className="toned small" data-tone="bad">
            {error}
          </p>
        )}
      </td>
      <td className="muted">
        <Age time={at} />
      </td>
    </tr>
  );
}
