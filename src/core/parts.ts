/** Between the name of a plan, workflow or repeated step and that of one of its parts. */
export const PART_MARK = '--';
/** The part that holds a nested workflow's inputs. */
export const ENTRY_PART = 'with';
/** A plan step's first planner. */
export const PLANNER_PART = 'plan';

export function namePart(of: string, id: string): string {
  return `${of}${PART_MARK}${id}`;
}

/** At any depth. */
export function isPartOf(name: string, of: string): boolean {
  return name.startsWith(namePart(of, ''));
}

/** The reverse of `namePart`, by the name alone. */
export function splitPart(name: string): { of: string; id: string } | undefined {
  const at = name.lastIndexOf(PART_MARK);
  return at < 0 ? undefined : { of: name.slice(0, at), id: name.slice(at + PART_MARK.length) };
}
