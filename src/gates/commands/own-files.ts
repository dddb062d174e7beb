import { posix } from 'node:path';
import { type Content, join, OUTSIDE } from './flows.ts';

/** The files that hold only what models put there. They are known by name, since commands change folder. */
export class OwnFiles {
  readonly #byName = new Map<string, { path: string; content: Content }>();

  read(path: string): Content {
    const known = this.#byName.get(posix.basename(path));
    // A granted file, which is named by its whole path, may have the same name as one in the workspace.
    return known && (!posix.isAbsolute(path) || path === known.path) ? known.content : OUTSIDE;
  }

  write(path: string, content: Content): void {
    // An empty file is made for some program to fill.
    if (content.flow === 'outside' || content.text?.trim() === '') this.#byName.delete(posix.basename(path));
    else this.#byName.set(posix.basename(path), { path, content });
  }

  append(path: string, content: Content): void {
    this.write(path, join([this.read(path), content]));
  }
}
