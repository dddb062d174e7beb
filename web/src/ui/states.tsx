import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, type LucideIcon, SearchX, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import type { Tone } from './status.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

interface NoticeProps extends Omit<EmptyProps, 'title'> {
  tone: Tone;
}

export function Notice({ tone, icon: Icon, children, action }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon className="toned" />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Refusal({ error }: { error: Error | null | undefined }): ReactNode {
  return (
    error && (
      <Notice tone="bad" icon={CircleAlert}>
        {error.message}
      </Notice>
    )
  );
}

type Query<Data> = Pick<UseQueryResult<Data>, 'data' | 'error'> & { refetch(): unknown };

/** What has loaded stays on show when the server is lost, under the shell's warning. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }): ReactNode {
  const { data, error, refetch } = query;
  const status = error instanceof ApiError ? error.status : undefined;
  if (data !== undefined && (status ?? 500) >= 500) return children(data);
  if (!error)
    return (
      <div className="skeleton" role="status" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  const retry = (
    <button type="button" className="button" onClick={() => refetch()}>
      Try again
    </button>
  );
  return (
    <Empty
      icon={status === 404 ? SearchX : Unplug}
      title={status === 404 ? 'Not found' : 'This did not load'}
      action={retry}
    >
      {error.message}
    </Empty>
  );
}
