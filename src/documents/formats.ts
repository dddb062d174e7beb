import { extname } from 'node:path';
import type { Format } from './document.ts';

const FORMATS = new Map<string, Format>([
  ['.md', 'markdown'],
  ['.markdown', 'markdown'],
  ['.mdx', 'markdown'],
  ['.html', 'html'],
  ['.htm', 'html'],
  ['.json', 'json'],
  ['.jsonl', 'json'],
  ['.csv', 'csv'],
  ['.tsv', 'csv'],
  ['.txt', 'text'],
  ['.rst', 'text'],
  ['.adoc', 'text'],
  ['.tex', 'text'],
]);

/** The format that a file name promises, if it is one of prose or data. */
export function findFormat(path: string): Format | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}
