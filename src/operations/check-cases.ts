import { readFile, stat } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';
import { messageOf, type Problem, UsageError } from '../core/errors.ts';
import type { Source } from '../core/evidence.ts';
import { isObject, type Json, tryParseJson } from '../core/json.ts';
import { formatBytes, LIMITS } from '../core/limits.ts';
import { SECRET_FILE_GLOBS } from '../core/secret-files.ts';
import { findFormat } from '../documents/formats.ts';
import { readPdfText } from '../documents/pdf.ts';
import type { Document } from '../gates/gate.ts';
import { readTextFile } from '../workflow/text-file.ts';

/** One text to check, and what it should rest on. */
export interface Case {
  id: Json;
  document: Document;
  sources: Source[];
}

/** A source's text, alone or with a `name` that labels it and whose file extension selects its format. */
export type CheckSource = string | { name: string; text: string };

const MAX_REPORTED_PROBLEMS = 20;
const BATCH_LINE_HINT =
  'Write each line as {"id": "a", "text": "…", "sources": ["…", {"name": "sales.csv", "text": "…"}]}.';
const TEXT_FILES = '**/*.{md,markdown,mdx,txt,rst,adoc,tex,html,htm,xml,json,jsonl,csv,tsv,yaml,yml,log,pdf}';

const toSource = (label: string, text: string): Source => ({ origin: { label }, tier: 'primary', text, echoes: [] });

async function readText(file: string, cwd: string): Promise<string> {
  const path = resolve(cwd, file);
  if (extname(file).toLowerCase() === '.pdf') {
    const text = await readFile(path)
      .then(readPdfText)
      .catch((error) => {
        throw new UsageError(`${file} cannot be read as a PDF: ${messageOf(error)}`);
      });
    if (text.trim()) return text;
    throw new UsageError(`${file} has no text in it. If it is a scan, put it through OCR first.`);
  }
  const content = await readTextFile(path, LIMITS.sourceBytes);
  if ('fault' in content) throw new UsageError(`${file} ${content.fault}.`);
  return content.text;
}

/** A source may be a folder, which stands for the documents in it. */
export async function readCase(file: string, sourcePaths: string[], cwd: string): Promise<Case> {
  const document = { name: file, format: findFormat(file) ?? 'text', text: await readText(file, cwd) };
  if (!document.text.trim()) throw new UsageError(`${file} is empty.`);
  if (Buffer.byteLength(document.text) > LIMITS.outputBytes)
    throw new UsageError(`${file} is larger than ${formatBytes(LIMITS.outputBytes)}.`);
  const sources: Source[] = [];
  for (const given of sourcePaths) {
    const folder = resolve(cwd, given);
    if (folder === resolve(cwd, file)) continue;
    const isFolder = (await stat(folder).catch(() => undefined))?.isDirectory();
    const ignore = ['**/node_modules', ...SECRET_FILE_GLOBS.map((glob) => `**/${glob}`)];
    const inside = isFolder
      ? await (await import('globby')).globby(TEXT_FILES, { cwd: folder, ignore, caseSensitiveMatch: false })
      : [''];
    for (const path of inside.sort().map((name) => (name ? join(given, name) : given))) {
      // A text is no evidence for itself.
      if (resolve(cwd, path) === resolve(cwd, file)) continue;
      const text = await readText(path, cwd);
      if (!isFolder && !text.trim()) throw new UsageError(`${path} is empty.`);
      sources.push(toSource(path, text));
    }
  }
  if (sources.length === 0)
    throw new UsageError(`There is no source to check ${file} against. Name one with --source.`);
  return { id: file, document, sources };
}

export function toCase(id: Json, text: string, sources: CheckSource[]): Case {
  return {
    id,
    document: { name: 'text', format: 'markdown', text },
    sources: sources.map((source, index) =>
      typeof source === 'string' ? toSource(`source ${index + 1}`, source) : toSource(source.name, source.text),
    ),
  };
}

/** Returns an error message unless `sources` is an array of `CheckSource`. */
export function findSourcesError(sources: unknown): string | undefined {
  if (!Array.isArray(sources)) return 'sources must be an array of strings or {name, text} objects.';
  for (const [index, source] of sources.entries()) {
    if (typeof source === 'string') continue;
    if (!isObject(source)) return `sources[${index}] must be a string or a {name, text} object.`;
    if (typeof source.name !== 'string' || !source.name) return `sources[${index}].name must be a non-empty string.`;
    if (typeof source.text !== 'string') return `sources[${index}].text must be a string.`;
  }
  return undefined;
}

function parseBatchLine(line: string, lineNumber: number): Case | { error: string } {
  const parsed = tryParseJson(line);
  if (parsed === undefined) return { error: 'The line is not JSON.' };
  if (!isObject(parsed)) return { error: 'The line must be a JSON object.' };
  const { id = lineNumber, text } = parsed;
  if (typeof text !== 'string') return { error: 'text must be a string.' };
  const sources = typeof parsed.sources === 'string' ? [parsed.sources] : parsed.sources;
  const error = findSourcesError(sources);
  return error ? { error } : toCase(id, text, sources as CheckSource[]);
}

/** Reads JSON Lines of `{id, text, sources}`. Invalid lines are reported together, before any line is checked. */
export async function readBatch(file: string, cwd: string): Promise<Case[]> {
  const cases: Case[] = [];
  const problems: Problem[] = [];
  for (const [index, line] of (await readText(file, cwd)).split('\n').entries()) {
    if (!line.trim()) continue;
    const parsed = parseBatchLine(line, index + 1);
    if ('error' in parsed)
      problems.push({ file, line: index + 1, column: 1, message: parsed.error, hint: BATCH_LINE_HINT });
    else cases.push(parsed);
  }
  if (problems.length > 0) throw new UsageError(problems.slice(0, MAX_REPORTED_PROBLEMS));
  return cases;
}
