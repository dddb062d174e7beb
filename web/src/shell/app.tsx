import { Compass, LockKeyhole } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Navigate, Route, Routes, useLocation } from 'react-router';
import { useApi } from '../api/queries.ts';
import { setToken, useSession } from '../api/session.ts';
import { InboxPage } from '../review/inbox-page.tsx';
import { RunPage } from '../run/run-page.tsx';
import { RunsPage } from '../runs/runs-page.tsx';
import { SpendPage } from '../spend/spend-page.tsx';
import { StartPage } from '../start/start-page.tsx';
import { WorkflowsPage } from '../start/workflows-page.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { SchedulesPage } from '../updates/schedules-page.tsx';
import { WebhooksPage } from '../updates/webhooks-page.tsx';
import { Boundary } from './boundary.tsx';
import { Shell } from './shell.tsx';
import { SignInPage } from './sign-in-page.tsx';

export function App(): ReactNode {
  const { token, refusal } = useSession();
  return token === null ? <SignInPage refusal={refusal} /> : <SignedIn key={token} />;
}

function SignedIn(): ReactNode {
  const caller = useApi('getCaller', {});
  const { pathname } = useLocation();
  const signOut = (
    <button type="button" className="button" onClick={() => setToken(null)}>
      Use another token
    </button>
  );
  return (
    <Loaded query={caller}>
      {(me) =>
        me.scopes.includes('read') ? (
          <Shell caller={me}>
            <Boundary place={pathname}>
              <Pages />
            </Boundary>
          </Shell>
        ) : (
          <Empty icon={LockKeyhole} title="This token cannot read" action={signOut}>
            The console needs a token with the read scope.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Pages(): ReactNode {
  const home = (
    <Link className="button" to="/runs">
      Go to the runs
    </Link>
  );
  const missing = (
    <Page title="Not found">
      <Empty icon={Compass} title="There is no such page" action={home} />
    </Page>
  );
  return (
    <Routes>
      <Route index element={<Navigate to="/runs" replace />} />
      <Route path="runs" element={<RunsPage />} />
      <Route path="runs/:run/:view?" element={<RunPage />} />
      <Route path="inbox" element={<InboxPage />} />
      <Route path="workflows" element={<WorkflowsPage />} />
      <Route path="workflows/:name" element={<StartPage />} />
      <Route path="spend" element={<SpendPage />} />
      <Route path="schedules" element={<SchedulesPage />} />
      <Route path="webhooks" element={<WebhooksPage />} />
      <Route path="*" element={missing} />
    </Routes>
  );
}
