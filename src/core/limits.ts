const MIB = 1024 * 1024;

/** Stated in docs/workflows.md. Each is well above real use, and is refused quickly. */
export const LIMITS = {
  fileBytes: 4 * MIB,
  /** A recorded run holds every file that its agents wrote. */
  scriptBytes: 32 * MIB,
  yamlAliases: 10_000,
  /** Of lists and maps, in a file or an output. */
  nesting: 500,
  /** Workflows within workflows. */
  workflowDepth: 20,
  /** Of a file of inputs, each of which is a run. */
  inputRows: 10_000,
  steps: 5_000,
  instances: 50_000,
  durationMs: 20 * 24 * 60 * 60_000,
  outputBytes: 16 * MIB,
  /** One source for `gatework check`. */
  sourceBytes: 256 * MIB,
  snapshotFiles: 5_000,
  snapshotBytes: 200 * MIB,
  /** Files beside the workflow that are larger are left out of the snapshot unless they are named. */
  smallFileBytes: MIB,
  workspaceFiles: 200_000,
  /** Working files that are no artifacts, in a checkpoint. */
  scratchFiles: 20_000,
  scratchBytes: 100 * MIB,
  artifactBytes: 2048 * MIB,
  /** The Messages API's own limit. */
  requestBytes: 32 * MIB,
};

export function formatBytes(bytes: number): string {
  return `${Math.round(bytes / MIB).toLocaleString('en-US')} MiB`;
}
