import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, relative, resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { type Evidence, NAME_LABEL } from '../core/evidence.ts';
import { isObject, toText } from '../core/json.ts';
import { serverOf } from '../core/principal.ts';
import { readPdfText } from '../documents/pdf.ts';
import { isWithin } from '../sandbox/paths.ts';
import type { Grants, ToolInput } from './grants.ts';
import { textOfResult } from './mcp-result.ts';
import { findRealLines } from './real-lines.ts';

const HEAD_BYTES = 700;

export interface ToolCall {
  tool: string;
  input: ToolInput;
  /** The real path that a file tool reached. */
  path: string | undefined;
}

/** The `run` step that left this workspace file as it now is, if one did. It is `''` if the run started with the file. */
export type FindAuthor = (workspacePath: string) => Promise<string | undefined>;

/** What a model put into the world with this call, so that it is known when it comes back. */
export function listModelText({ tool, input, path }: ToolCall): Evidence[] {
  if (serverOf(tool)) return [{ kind: 'model', origin: { label: tool }, text: listLeaves(input).join('\n') }];
  if (tool === 'Agent') return [{ kind: 'model', origin: { label: tool }, text: toText(input.prompt) }];
  if (tool === 'Bash') return [{ kind: 'model', origin: { label: tool }, text: toText(input.command) }];
  const text = toText(input.content ?? input.new_string ?? input.new_source);
  const name = basename(path ?? '');
  return text && path
    ? [
        { kind: 'model', origin: { label: tool, file: name, path }, text },
        { kind: 'model', origin: { label: NAME_LABEL }, text: name },
      ]
    : [];
}

function listLeaves(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listLeaves) : [toText(value)];
}

/** What a call's result showed the agent that no model wrote. */
export async function listToolEvidence(
  { tool, input, path }: ToolCall,
  response: unknown,
  grants: Grants,
  findAuthor: FindAuthor,
): Promise<Evidence[]> {
  // A server may only be handing back what a model gave it, in this call or an earlier one.
  if (serverOf(tool)) return [{ kind: 'computed', origin: { label: tool }, text: textOfResult(response) }];
  const result = isObject(response) ? response : {};
  const fromFile = async (file: string, text: string): Promise<Evidence[]> => {
    // An earlier run's report counts only when a person hands over that very folder or file.
    const isHandedOver = (): boolean =>
      grants.readable.some((root) => isWithin(root, file) && !isWithin(root, grants.published));
    if (isWithin(grants.published, file) && !isHandedOver()) return [];
    if (!isWithin(grants.home, file) || (grants.skills && isWithin(grants.skills, file)))
      return [{ kind: 'source', origin: { label: labelOf(grants, file) }, text }];
    // The CLI keeps long tool results in files of its own.
    if (!isWithin(grants.workspace, file)) return [];
    const label = relative(grants.workspace, file);
    const madeBy = await findAuthor(label);
    if (madeBy === '') return [{ kind: 'source', origin: { label }, text }];
    return madeBy ? [{ kind: 'computed', origin: { label }, text, madeBy }] : [];
  };
  const fromFiles = async (texts: Map<string, string>): Promise<Evidence[]> =>
    (await Promise.all([...texts].map(([file, text]) => fromFile(file, text)))).flat();

  if (tool === 'Bash') {
    const text = [result.stdout, result.stderr].map(toText).join('\n').trim();
    return [
      ...(await fromFiles(await findRealLines(toText(input.command), text, grants))),
      { kind: 'computed', origin: { label: 'Bash' }, text, mayRepeat: toText(input.command) },
    ];
  }
  if (tool === 'Skill' && grants.skills) {
    const file = resolve(grants.skills, 'skills', toText(result.commandName).split(':').at(-1) ?? '', 'SKILL.md');
    return fromFile(file, await readFile(file, 'utf8').catch(() => ''));
  }
  if (!path) return [];
  if (tool === 'Read') return fromFile(path, await readSeenText(path, result));
  if (tool === 'Glob' || (tool === 'Grep' && result.mode !== 'content')) {
    const text = [`${toText(result.numFiles)} files`, result.filenames, result.content].flat().map(toText).join('\n');
    return isWithin(grants.home, path)
      ? []
      : [{ kind: 'source', origin: { label: `${tool} ${labelOf(grants, path)}` }, text }];
  }
  // With -o, a pattern can cut any figure out of a longer one.
  if (tool !== 'Grep' || input['-o']) return [];
  const content = toText(result.content);
  const isOneFile = (await stat(path)).isFile();
  const matches = isOneFile
    ? new Map([[path, input['-n'] === false ? content : content.replace(/^\d+[:-]/gm, '')]])
    : groupByFile(content, grants.workspace);
  // The top of a file says what its lines mean: a header row, or a note such as `in thousands`.
  for (const [file, lines] of matches) {
    // A name with a colon in it can be misread as another's.
    if (isWithin(path, file)) matches.set(file, `${await readHead(file)}${lines}`);
    else matches.delete(file);
  }
  return fromFiles(matches);
}

async function readHead(file: string): Promise<string> {
  const head = await readAll(createReadStream(file, { end: HEAD_BYTES })).catch(() => '');
  return head.slice(0, head.lastIndexOf('\n') + 1);
}

/** From the granted folder down, so that a finding names `filings/10-k.md` and not the whole path. */
function labelOf({ readable, skills }: Grants, file: string): string {
  const root = [...readable, ...(skills ? [skills] : [])].find((folder) => isWithin(folder, file));
  return root ? relative(resolve(root, '..'), file) : file;
}

async function readSeenText(path: string, result: Record<string, unknown>): Promise<string> {
  const file = isObject(result.file) ? result.file : {};
  if (result.type === 'text') return toText(file.content);
  if (result.type === 'notebook') return toText(file.cells);
  return path.toLowerCase().endsWith('.pdf') ? readPdfText(await readFile(path)).catch(() => '') : '';
}

/** A search of a folder starts each line with its file and its line number, which are no part of the text. */
function groupByFile(content: string, workspace: string): Map<string, string> {
  const lines = content.split('\n');
  const names = [...new Set(lines.flatMap((line) => /^(.+?):(?:\d+:)?/.exec(line)?.[1] ?? []))];
  const files = new Map<string, string>();
  for (const line of lines) {
    const name =
      names.findLast((candidate) => line.startsWith(`${candidate}-`) && /^-\d+-/.test(line.slice(candidate.length))) ??
      /^(.+?):/.exec(line)?.[1];
    if (!name) continue;
    const file = resolve(workspace, name);
    files.set(file, `${files.get(file) ?? ''}${line.slice(name.length + 1).replace(/^\d+[:-]/, '')}\n`);
  }
  return files;
}
