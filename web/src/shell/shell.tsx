import './shell.css';
import { Activity, CalendarClock, ChartColumn, Inbox, LogOut, Unplug, Webhook, Workflow } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { Link, NavLink } from 'react-router';
import { POLL_MS, useApi } from '../api/queries.ts';
import { setToken } from '../api/session.ts';
import type { Output } from '../api/types.ts';
import { Notice } from '../ui/states.tsx';
import { ThemeChoice } from './theme.tsx';

const PLACES = [
  ['Runs', Activity],
  ['Inbox', Inbox],
  ['Workflows', Workflow],
  ['Spend', ChartColumn],
  ['Schedules', CalendarClock],
  ['Webhooks', Webhook],
] as const;

export function Shell({ caller, children }: { caller: Output<'getCaller'>; children: ReactNode }): ReactNode {
  const main = useRef<HTMLElement>(null);
  const inbox = useApi('listInbox', { limit: 1 }, { refetchInterval: POLL_MS });
  const waiting = inbox.data?.total ?? 0;
  return (
    <div className="shell">
      <header className="brand">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link to="/runs" className="row">
          <img src="icon.svg" alt="" width={24} height={24} />
          Gatework
        </Link>
      </header>
      <nav className="places" aria-label="Main">
        {PLACES.map(([name, Icon]) => (
          <NavLink key={name} to={`/${name.toLowerCase()}`}>
            <Icon />
            {name}
            {name === 'Inbox' && waiting > 0 && <span className="tally">{waiting}</span>}
          </NavLink>
        ))}
      </nav>
      <aside className="account" aria-label="Account">
        <ThemeChoice />
        <div className="row">
          <div className="who grow" title={`Scopes: ${caller.scopes.join(', ')}`}>
            <strong className="clipped">{caller.name}</strong>
            <span className="muted small clipped">
              {caller.everyPrincipal ? 'Every principal' : `As ${caller.principal}`}
            </span>
          </div>
          <button
            type="button"
            className="button quiet square"
            aria-label="Sign out"
            title="Sign out"
            onClick={() => setToken(null)}
          >
            <LogOut />
          </button>
        </div>
      </aside>
      <main ref={main} tabIndex={-1}>
        {inbox.error && (
          <Notice tone="bad" icon={Unplug}>
            {inbox.error.message} What is shown may be out of date.
          </Notice>
        )}
        {children}
      </main>
    </div>
  );
}
