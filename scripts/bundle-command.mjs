// Bundles the command, since finding and reading its many modules took longer than all else that it does at the start.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'vite';

/** Those that load on the way to a first call, to a status or to a check. The rest stay in node_modules. */
const BUNDLED = [
  'chrono-node',
  'commander',
  'eventsource-parser',
  'fast-string-width',
  'fastest-levenshtein',
  'globby',
  'htmlparser2',
  'jsep',
  'kysely',
  'liquidjs',
  'lru-cache',
  'markdown-it',
  'p-map',
  'papaparse',
  'parse-duration',
  'picomatch',
  'yaml',
  'zod',
];

/** Each file costs Node a third of a millisecond, so all that help, a status and a run need is in one file each. */
const GROUPS = [
  { name: 'usage', tags: ['$initial'], priority: 3 },
  { name: 'look', test: /src\/(cli\/look|store\/sqlite|queue\/sqlite-queue)\.ts/, priority: 2 },
  { name: 'work', test: /src\/cli\/work\.ts/, priority: 1 },
];

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  configFile: false,
  logLevel: 'warn',
  ssr: {
    noExternal: true,
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    resolve: { conditions: ['module', 'import', 'default'], mainFields: ['module', 'main'] },
  },
  build: {
    ssr: 'src/cli/main.ts',
    // Every chunk is as deep as a source file, so that paths from import.meta.url hold.
    outDir: 'dist/cli',
    emptyOutDir: true,
    target: 'node26',
    license: { fileName: 'LICENSES.md' },
    rolldownOptions: {
      // The library still gains from these.
      checks: { ineffectiveDynamicImport: false },
      output: {
        entryFileNames: 'program.js',
        chunkFileNames: '[name]-[hash].js',
        comments: false,
        codeSplitting: { groups: GROUPS },
      },
    },
  },
});

writeFileSync(
  'dist/cli/main.js',
  `#!/usr/bin/env node
import module from 'node:module';
module.enableCompileCache();
await import('./program.js');
`,
);
chmodSync('dist/cli/main.js', 0o755);
