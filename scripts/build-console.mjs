import { appendFileSync, readFileSync } from 'node:fs';
import { build } from 'vite';
import { GROUPS } from '../dist/api/actions.js';

const routes = Object.values(GROUPS)
  .flatMap((group) => Object.entries(group))
  .map(([name, { method, path }]) => [name, { method, path }]);

await build({
  configFile: false,
  root: 'web',
  base: './',
  logLevel: 'warn',
  define: { API_ROUTES: JSON.stringify(Object.fromEntries(routes)) },
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The first browsers with light-dark(), which the themes rest on.
    target: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});

// Vite lists the licences of scripts alone.
const fontLicence = readFileSync('node_modules/@fontsource-variable/inter/LICENSE', 'utf8');
appendFileSync('dist/console/licenses.md', `\n## Inter (OFL-1.1)\n\n${fontLicence}`);
