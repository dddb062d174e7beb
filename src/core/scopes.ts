/** What a token may do. None implies another. */
export const SCOPES = ['read', 'run', 'approve', 'admin'] as const;
export type Scope = (typeof SCOPES)[number];

/** Someone who reaches Gatework through a server, and so not as the owner of its store. */
export interface Caller {
  /** For the record. */
  name: string;
  principal: string;
  scopes: Scope[];
  /** It also sees and steers the runs of every other principal. */
  everyPrincipal: boolean;
  /** Of its token, if it has one. */
  id?: string | undefined;
  expiresAt?: string | undefined;
}

/** The one principal whose runs the caller sees, if it is limited to one. */
export function horizonOf({ principal, everyPrincipal }: Caller): string | undefined {
  return everyPrincipal ? undefined : principal;
}
