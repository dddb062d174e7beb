import { exportPlan as writePlan } from '../operations/export-plan.ts';
import { withBackendOf } from './backend.ts';
import { readHost } from './read-host.ts';

export function exportPlan(id: string, step: string): Promise<void> {
  return withBackendOf(readHost(), id, async (backend) => {
    process.stdout.write(await writePlan(backend, id, step));
  });
}
