import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { layOutPage } from './pdf-layout.ts';

/** An agent reads a long PDF a few pages at a time, and extracting it takes seconds. */
const textsByHash = new LRUCache<string, string>({ maxSize: 2 ** 25, sizeCalculation: (text) => text.length + 1 });

/**
 * A PDF's text layer, with each table as rows of pipe-separated cells and a form feed after each page. A scan has no
 * text. Throws if `bytes` are no PDF.
 */
export async function readPdfText(bytes: Buffer): Promise<string> {
  const key = hash('sha256', bytes);
  const cached = textsByHash.get(key);
  if (cached !== undefined) return cached;
  const { extractTextItems } = await import('unpdf');
  const { items } = await extractTextItems({ data: new Uint8Array(bytes), verbosity: 0 });
  const text = items.map((page) => `${layOutPage(page)}\n\f`).join('');
  textsByHash.set(key, text);
  return text;
}
