export function linkToRun(run: string, view = '', choices: Record<string, string> = {}): string {
  const query = String(new URLSearchParams(choices));
  return `/runs/${encodeURIComponent(run)}${view && `/${view}`}${query && `?${query}`}`;
}

/** An address from a model or a page is followed only if it is one on the web. */
export function isWebAddress(url: string | undefined): url is string {
  return /^https?:\/\//i.test(url ?? '');
}
