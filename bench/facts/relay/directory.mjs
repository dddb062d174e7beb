// The relay's file I/O. protocol.md describes the files.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderExchange } from './render.mjs';
import { parseReply } from './reply.mjs';

/** One process at a time may use a directory, because it owns `pending.txt`. */
export class RelayDirectory {
  #path;
  #log;
  #pendingNames = new Set();
  /** The last invalid reply for each exchange name, so that it is reported once. */
  #invalidReplies = new Map();

  /** `log` receives a message for each invalid reply. */
  constructor(path, log = console.error) {
    this.#path = path;
    this.#log = log;
    mkdirSync(path, { recursive: true });
    this.#writeFile('README.md', readFileSync(new URL('protocol.md', import.meta.url)));
    this.#writeFile('pending.txt', '');
  }

  get pendingCount() {
    return this.#pendingNames.size;
  }

  writeRequest(exchange) {
    for (const [fileName, contents] of renderExchange(exchange)) {
      if (!existsSync(join(this.#path, fileName))) this.#writeFile(fileName, contents);
    }
  }

  /** Returns the reply's content blocks, or `undefined` if the reply file is missing, incomplete or invalid. */
  readReply(exchange) {
    const content = this.#parseReplyFile(exchange);
    this.#setPending(exchange.name, content === undefined);
    if (content) rmSync(join(this.#path, `${exchange.name}.error.txt`), { force: true });
    return content;
  }

  #parseReplyFile(exchange) {
    const { name } = exchange;
    const replyPath = join(this.#path, `${name}.reply.json`);
    if (!existsSync(replyPath)) return undefined;
    const fileText = readFileSync(replyPath, 'utf8');
    if (fileText === this.#invalidReplies.get(name)) return undefined;
    try {
      return parseReply(fileText, exchange);
    } catch (error) {
      const message = `${name}.reply.json is incomplete or invalid. Overwrite it with a valid reply.\n${error.message}`;
      this.#invalidReplies.set(name, fileText);
      this.#writeFile(`${name}.error.txt`, `${message}\n`);
      this.#log(message);
      return undefined;
    }
  }

  #setPending(name, isPending) {
    if (this.#pendingNames.has(name) === isPending) return;
    if (isPending) this.#pendingNames.add(name);
    else this.#pendingNames.delete(name);
    const lines = [...this.#pendingNames].sort().map((pendingName) => `${pendingName}.request.md\n`);
    this.#writeFile('pending.txt', lines.join(''));
  }

  /** Writes atomically, so that a reader never sees a partial file. */
  #writeFile(fileName, contents) {
    const temporaryPath = join(this.#path, `.${fileName}.tmp`);
    writeFileSync(temporaryPath, contents);
    renameSync(temporaryPath, join(this.#path, fileName));
  }
}
