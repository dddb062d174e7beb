import { toMermaid } from '../operations/mermaid.ts';
import { validateWorkflow } from '../operations/validate.ts';
import { readHost } from './read-host.ts';
import { printJson } from './terminal.ts';

export async function graph(file: string, { as, json }: { as?: string; json?: boolean }): Promise<void> {
  const mermaid = toMermaid((await validateWorkflow(readHost(), file, undefined, as)).workflow.steps);
  if (json) printJson({ mermaid });
  else process.stdout.write(mermaid);
}
