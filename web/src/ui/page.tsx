import type { ReactNode } from 'react';
import { Link } from 'react-router';

interface Props {
  title: string;
  parent?: { title: string; to: string };
  /** Stands beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badges, actions, children }: Props): ReactNode {
  return (
    <>
      <title>{`${title} · Gatework`}</title>
      <header className="page-header">
        <div className="row grow">
          {parent && (
            <Link className="crumb" to={parent.to}>
              {parent.title}
            </Link>
          )}
          <h1 className="clipped">{title}</h1>
          {badges}
        </div>
        {actions && <div className="row wrap">{actions}</div>}
      </header>
      {children}
    </>
  );
}

/** The scrolling part of a page that is read from top to bottom. */
export function Sheet({ isNarrow, children }: { isNarrow?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="scroller">
      <div className={isNarrow ? 'sheet narrow stack loose' : 'sheet stack loose'}>{children}</div>
    </div>
  );
}
