import { existsSync } from 'node:fs';
import { lstat, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
const SCHEMA = 'workflow.schema.json';

export const STARTER = { file: 'brief.yaml', script: 'brief.script.yaml' };

/** These work only together. */
const EXAMPLE_FILES = [STARTER.file, STARTER.script, 'documents/first-year.md'];

/** Here, since npm leaves a `.gitignore` out of a package. */
export const IGNORED = ['.gatework/', 'artifacts/', 'node_modules/', '.env'];

/** Makes a small project in the folder. A file that is there already is `kept` as it is. */
export async function initProject(folder: string): Promise<{ written: string[]; kept: string[] }> {
  const files = new Map<string, string>();
  const installed = findInstalledSchema(folder);
  const schemaPath = installed ? relative(folder, installed).replace(/^(?!\.\.\/)/, './') : `./${SCHEMA}`;
  for (const name of [...EXAMPLE_FILES, 'gatework.yaml']) {
    const text = await readFile(join(PACKAGE, 'examples', 'starter', name), 'utf8');
    files.set(name, text.replace(/(?<=\$schema=).*/, schemaPath));
  }
  files.set('.gitignore', `${IGNORED.join('\n')}\n`);
  // A global or npx install is at no path that would hold on another machine.
  if (!installed) files.set(SCHEMA, await readFile(join(PACKAGE, 'dist', SCHEMA), 'utf8'));

  for (const name of EXAMPLE_FILES) {
    const path = join(folder, name);
    const isThere = await lstat(path).catch(() => undefined);
    if (isThere && (await readFile(path, 'utf8').catch(() => undefined)) !== files.get(name))
      throw new UsageError(`${name} exists already, so nothing was written. Name a new folder: gatework init FOLDER`);
  }
  const outcome = { written: [] as string[], kept: [] as string[] };
  for (const [name, text] of files) {
    const path = join(folder, name);
    const refuse = (error: unknown): never => {
      throw new UsageError(`Cannot write ${path}: ${messageOf(error)}`);
    };
    await mkdir(dirname(path), { recursive: true }).catch(refuse);
    await writeFile(path, text, { flag: 'wx' }).then(
      () => outcome.written.push(name),
      (error) => (codeOf(error) === 'EEXIST' ? outcome.kept.push(name) : refuse(error)),
    );
  }
  return outcome;
}

/** Through `node_modules/gatework` itself, since where a link there leads changes with each version. */
function findInstalledSchema(folder: string): string | undefined {
  const path = join(folder, 'node_modules', 'gatework', 'dist', SCHEMA);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : findInstalledSchema(dirname(folder));
}
