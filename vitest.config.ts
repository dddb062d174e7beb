import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** The suites that make queries of their own, which run on both databases. */
const ON_BOTH = [
  'src/{store,queue,worker,operations,http,workflow/plans}/*.test.ts',
  'src/runtimes/managed/{recovery,funds,memory-store}.test.ts',
  'test/{recovery,limits,control,stores}.test.ts',
];
const POSTGRES_ONLY = ['test/postgres.test.ts'];

const sqlite = { name: 'sqlite', include: ['src/**/*.test.ts', 'test/**/*.test.ts'], exclude: POSTGRES_ONLY };
const postgres = { name: 'postgres', include: [...ON_BOTH, ...POSTGRES_ONLY], globalSetup: 'test/postgres.mjs' };

export default defineConfig({
  test: {
    projects: [sqlite, postgres].map((test) => ({ extends: true, test })),
    // Generous, since tests start real processes. Speed is the benchmarks' business.
    testTimeout: 90_000,
    expect: { poll: { timeout: 30_000 }, requireAssertions: true },
    setupFiles: ['test/setup.ts'],
    isolate: false,
    // Tests spend about half of their time waiting, for processes and for timers.
    maxWorkers: Math.max(4, availableParallelism()),
  },
});
