import * as fc from 'fast-check';
import { vi } from 'vitest';

// Test files share a process, so that each dependency is loaded once. Gatework's own modules are loaded afresh, since
// they keep state for the whole process, such as the secrets to redact.
vi.resetModules();

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.RUNS ?? 200) });
