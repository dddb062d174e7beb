import { dirname, resolve } from 'node:path';
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  type Scalar,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { messageOf, type Problem, UsageError } from '../core/errors.ts';
import { readTextFile } from './text-file.ts';
import { parseYaml, toData } from './yaml.ts';

export type Path = readonly PropertyKey[];

export interface Pointer {
  /** Point at the key, not at its value. */
  key?: boolean;
  /** Point at this text within the value. */
  text?: string | undefined;
}

const QUOTE_IT = 'If this is text, put it in quotes, or start it on the next line after a |.';
const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_INDENT: 'Line this up with the keys beside it, and close any open bracket above it.',
  RESOURCE_EXHAUSTION: 'Close any open bracket above this, or nest less.',
  MULTIPLE_DOCS: 'Keep one document in the file: remove the --- line.',
  MISSING_CHAR: 'Check that quotes and brackets are closed, and that each key is followed by a colon and a space.',
  MULTILINE_IMPLICIT_KEY: 'Check the indentation, and that each key is followed by a colon and a space.',
};

/** What comes along when text is copied from a chat, a page or JavaScript. The parser's own account of each misleads. */
const STRAYS: [pattern: RegExp, message: string, hint: string][] = [
  [/^```/m, 'This is a Markdown fence.', 'Remove the lines that start with ```.'],
  [/^ *(?:[\w-]+:|-)?\u00a0/m, 'This line has a no-break space where a plain one is needed.', 'Type the space again.'],
  [/^ *\/[/*]/m, 'YAML and JSON have no comments of this kind.', 'Remove it, or start it with #.'],
];

/** Numbers that would not come out as they were typed, such as the version `3.10` or the code `02134`. */
export function listAlteredNumbers(root: Node | Document): Scalar[] {
  const altered: Scalar[] = [];
  visit(root, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) altered.push(scalar);
    },
  });
  return altered;
}

/** Throws the problem, if it cannot be had. */
export async function readFileText(file: string, cwd: string, maxBytes?: number): Promise<string> {
  const content = await readTextFile(resolve(cwd, file), maxBytes);
  if ('text' in content) return content.text;
  const hint = `Looked in ${dirname(resolve(cwd, file))}.`;
  throw new UsageError([{ file, line: 1, column: 1, message: `The file ${content.fault}.`, hint }]);
}

/** A YAML or JSON file, and the problems found in it, each at its line and column. */
export class Source {
  readonly file: string;
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;
  readonly #pairs = new Map<YAMLMap, Map<string, Pair>>();

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    // The library's own search for repeated keys is quadratic.
    this.#document = parseYaml(text, { lines: this.#lines, uniqueKeys: false });
  }

  static async read(file: string, cwd: string, maxBytes?: number): Promise<Source> {
    return new Source(file, await readFileText(file, cwd, maxBytes));
  }

  /** The file's data. A file that is not well-formed throws, since nothing more can be said of it. */
  readValue(): unknown {
    for (const [pattern, message, hint] of STRAYS) {
      const at = this.#document.errors.length > 0 ? this.text.search(pattern) : -1;
      if (at >= 0 && !this.#isInBlockText(at)) throw new UsageError([this.#problemAt(at, message, hint)]);
    }
    const lines = new Set<number>();
    for (const { code, pos, message } of [...this.#document.errors, ...this.#document.warnings]) {
      const problem = this.#problemAt(pos[0], `${message}.`, SYNTAX_HINTS[code] ?? QUOTE_IT);
      if (!lines.has(problem.line)) this.problems.push(problem);
      lines.add(problem.line);
    }
    this.throwIfProblems();
    try {
      this.#findMisreadings();
      return toData(this.#document);
    } catch (error) {
      this.report([], `${messageOf(error)}.`, `Define each &anchor before its *alias, and nest less. ${QUOTE_IT}`);
      throw new UsageError(this.problems);
    }
  }

  report(
    path: Path,
    message: string,
    hint: string,
    { commandHint, ...pointer }: Pointer & Pick<Problem, 'commandHint'> = {},
  ): void {
    const problem = this.#problemAt(this.#offsetOf(path, pointer), message, hint);
    this.problems.push(commandHint ? { ...problem, commandHint } : problem);
  }

  warn(path: Path, message: string, hint: string): void {
    this.warnings.push(this.#problemAt(this.#offsetOf(path, {}), message, hint));
  }

  throwIfProblems(): void {
    // One mistake can be met twice, through an alias or by two checks. The first account is the closest.
    const byPlace = new Map(this.problems.toReversed().map((p) => [`${p.file}:${p.line}:${p.column}:${p.message}`, p]));
    const problems = [...byPlace.values()].reverse().sort((a, b) => a.line - b.line || a.column - b.column);
    if (problems.length > 0) throw new UsageError(problems);
  }

  /** A scalar as it was typed, so that `1.10` or `007` can be taken as text without changing. */
  textAt(path: Path): string | undefined {
    const { node, isExact } = this.#find(path);
    return isExact && isScalar(node) ? node.source : undefined;
  }

  lineAt(path: Path): number {
    return this.#problemAt(this.#offsetOf(path, {}), '', '').line;
  }

  reportAlteredNumbers(path: Path): void {
    const { node, isExact } = this.#find(path);
    if (isExact && isNode(node)) this.#reportAltered(node);
  }

  #reportAltered(node: Node): void {
    for (const { range, source, value } of listAlteredNumbers(node)) {
      const hint = `Write "${source}" to keep it as it is, or ${value} for the number.`;
      this.problems.push(this.#problemAt(range?.[0] ?? 0, `YAML reads ${source} as the number ${value}.`, hint));
    }
  }

  /** Whether the place is in a text that starts with | or >, which may hold anything. */
  #isInBlockText(offset: number): boolean {
    let isInside = false;
    visit(this.#document, {
      Scalar(_key, { type, range }) {
        if (type?.startsWith('BLOCK') && range && range[0] <= offset && offset < range[1]) isInside = true;
      },
    });
    return isInside;
  }

  #problemAt(offset: number, message: string, hint: string): Problem {
    const { line, col } = this.#lines.linePos(offset);
    return { file: this.file, line: Math.max(1, line), column: Math.max(1, col), message, hint };
  }

  #offsetOf(path: Path, pointer: Pointer): number {
    const { node, key, isExact } = this.#find(path);
    const isBlock = !isScalar(node) && key !== undefined;
    const [start, end] = (pointer.key || !isExact || isBlock ? (key ?? node) : node)?.range ?? [0, 0];
    return start + Math.max(0, pointer.text ? this.text.slice(start, end).indexOf(pointer.text) : 0);
  }

  /** The node at the path, or the nearest one above it. */
  #find(path: Path): { node: Node | undefined; key: Node | undefined; isExact: boolean } {
    let node: Node | undefined = this.#document.contents ?? undefined;
    let key: Node | undefined;
    for (const part of path) {
      const parent: Node | undefined = isAlias(node) ? node.resolve(this.#document) : node;
      const pair: Pair | undefined = isMap(parent) ? this.#pairs.get(parent)?.get(String(part)) : undefined;
      const child: unknown = isSeq(parent) ? parent.items[Number(part)] : (pair?.value ?? pair?.key);
      if (!isNode(child)) return { node, key, isExact: false };
      node = child;
      key = isNode(pair?.key) ? pair.key : undefined;
    }
    return { node, key, isExact: true };
  }

  /** Finds what YAML accepts but reads differently from how it was meant. */
  #findMisreadings(): void {
    const complain = (node: unknown, message: string, hint: string): void => {
      this.problems.push(this.#problemAt((isNode(node) && node.range?.[0]) || 0, message, hint));
    };
    visit(this.#document, {
      Map: (_key, map) => {
        const pairs = new Map<string, Pair>();
        this.#pairs.set(map, pairs);
        for (const pair of map.items) {
          const name = isScalar(pair.key) ? (pair.key.source ?? '') : '';
          if (pairs.has(name) && name !== '<<')
            complain(pair.key, `${name} is given twice.`, 'Remove or rename one of them.');
          if (name === '__proto__') complain(pair.key, '__proto__ cannot be a key.', 'Choose another name.');
          pairs.set(name, pair);
        }
      },
      Pair: (_key, pair) => {
        const { value } = pair;
        if (!isNode(value) || !value.range) return;
        const typed = this.text.slice(value.range[0], value.range[1]);
        if (isMap(value) && typed.startsWith('{{')) {
          complain(value, 'YAML reads a value that starts with {{ as a map.', 'Put the template in quotes.');
          pair.value = this.#document.createNode(typed);
          Object.assign(pair.value as Node, { range: value.range });
        }
        if (isScalar(pair.key) && ['each', 'default'].includes(String(pair.key.value)) && !isScalar(value))
          this.#reportAltered(value);
        const isProse = isScalar(pair.key) && ['prompt', 'say'].includes(String(pair.key.value));
        if (isProse && isScalar(value) && value.type === 'PLAIN' && /^[^\s#]/.test(value.comment ?? '')) {
          const lost = `#${value.comment?.split('\n')[0]}`;
          complain(
            value,
            `YAML reads "${lost}" as a comment and drops it.`,
            `${QUOTE_IT} For a comment, put a space after the #.`,
          );
        }
      },
    });
  }
}
