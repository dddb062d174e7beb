// Times the facts gate on a 20-page report against growing amounts of evidence: `check --offline` through the command,
// and a first round and a repair round with the scripted judge.
// Arguments name the kinds of evidence to time, such as table.csv. By default that is all of them.
import { spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const ROUNDS = fileURLToPath(new URL('./gate-rounds.mjs', import.meta.url));
const REPORT_WORDS = 10_000;
const RUNS = Number(process.env.RUNS ?? 3);

let seed = 1;
function random(below) {
  seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
  return Math.floor((seed / 2 ** 32) * below);
}
const pick = (list) => list[random(list.length)];
const SYLLABLES = 'ba ce di fo gu ha ke li mo nu pa re si to vu wan yel zor tri pla'.split(' ');
const VOCABULARY = Array.from({ length: 20_000 }, () =>
  Array.from({ length: 2 + random(3) }, () => pick(SYLLABLES)).join(''),
);
// Skewed like real text: a few words are everywhere, and most are rare.
const word = () => VOCABULARY[Math.floor(VOCABULARY.length ** (random(1e6) / 1e6)) - 1];
const words = (count) => Array.from({ length: count }, word).join(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DETAILS = [
  () => `$${(random(9000) / 10 + 1).toFixed(1)} million`,
  () => `${(random(990) / 10 + 1).toFixed(1)}%`,
  () => `${(random(900_000) + 1000).toLocaleString('en-US')} units`,
  () => `${random(900) + 13} sites`,
  () => `${random(28) + 1} ${pick(MONTHS)} ${2000 + random(27)}`,
  () => `"${words(7)}"`,
  () => `https://${word()}.example/${word()}`,
];
const sentence = () =>
  `The ${words(3)} of one ${words(2)} was ${pick(DETAILS)()} in the ${words(4)}, and that ${words(3)}.`;

const pad = (number) => String(number).padStart(2, '0');
const row = () =>
  [
    word(),
    `${2000 + random(27)}-${pad(random(12) + 1)}-${pad(random(28) + 1)}`,
    random(9999) + 1,
    random(1e7) / 100,
    random(1000) / 1000,
  ].join(',');
function describeRow(line) {
  const [site, date, units, revenue, margin] = line.split(',');
  return `On ${date} the site at ${site} sold ${units} units for revenue of $${Number(revenue).toLocaleString('en-US')}, which left it a margin of ${(margin * 100).toFixed(1)}%.`;
}

const toObject = (line) => {
  const [site, date, ...numbers] = line.split(',');
  const [units, revenue_usd, margin] = numbers.map(Number);
  return JSON.stringify({ site, date, units, revenue_usd, margin });
};
const toCells = (line, tag) => `<tr>${line.replace(/([^,]+),?/g, `<${tag}>$1</${tag}>`)}</tr>`;

const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ONES = 'one two three four five six seven eight nine'.split(' ');
const speech = () => `So the ${words(3)} is uh ${words(4)}, and I think ${words(5)} has`;
const remark = () => [speech(), random(8), random(9), `${words(2)} for one ${words(3)}.`];
const speak = ([opening, tens, ones, rest]) =>
  `[${pad(random(3))}:${pad(random(60))}:${pad(random(60))}] Speaker ${random(4) + 1}: ${opening} ${TENS[tens]} ${ONES[ones]} ${rest}`;
const retell = ([opening, tens, ones, rest]) => `${opening} ${tens * 10 + ones + 21} ${rest}`;

const COLUMNS = 'site,date,units,revenue_usd,margin';
const same = (fact) => fact;
/** Each makes facts, and says one as its source and as the report would. */
const SHAPES = {
  'prose.txt': { makeFact: sentence, toLine: same, toClaim: same },
  'transcript.txt': { makeFact: remark, toLine: speak, toClaim: retell },
  'page.html': {
    head: '<html><body>',
    makeFact: sentence,
    toLine: (fact) => `<p class="a">${fact}</p>`,
    toClaim: same,
  },
  'table.html': {
    head: `<html><body><table>${toCells(COLUMNS, 'th')}\n`,
    makeFact: row,
    toLine: (fact) => toCells(fact, 'td'),
    toClaim: describeRow,
  },
  'table.csv': { head: `${COLUMNS}\n`, makeFact: row, toLine: same, toClaim: describeRow },
  'records.json': { head: '[', joint: ',', foot: ']', makeFact: row, toLine: toObject, toClaim: describeRow },
};

function writeCase(directory, file, megabytes) {
  const { head = '', joint = '\n', foot = '', makeFact, toLine, toClaim } = SHAPES[file];
  const [facts, lines] = [[], []];
  seed = 1;
  for (let bytes = 0; bytes < megabytes * 1e6; bytes += lines.at(-1).length + 1) {
    facts.push(makeFact());
    lines.push(toLine(facts.at(-1)));
  }
  writeFileSync(join(directory, file), head + lines.join(joint) + foot);
  // One claim in ten is invented, since a search that fails is the slowest.
  const claims = Array.from({ length: REPORT_WORDS / 22 }, (_, at) =>
    toClaim(at % 10 === 0 ? makeFact() : pick(facts)),
  );
  writeFileSync(join(directory, 'report.md'), claims.join('\n\n'));
}

const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(2);

const files = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SHAPES);
for (const [file, megabytes] of files.flatMap((shape) => [5, 50].map((size) => [shape, size]))) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'evidence-'));
  writeCase(directory.path, file, megabytes);
  const runNode = (...args) =>
    spawnSync(process.execPath, args, { cwd: directory.path, encoding: 'utf8' }).stdout.trim();
  let verdict;
  const runs = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    verdict = runNode(COMMAND, 'check', 'report.md', '--offline', '--source', file).split('\n').at(-1);
    const offline = (performance.now() - start) / 1000;
    return { offline, ...JSON.parse(runNode(ROUNDS, 'report.md', file)) };
  });
  const [offline, first, repair] = ['offline', 'first', 'repair'].map((name) =>
    getMedian(runs.map((run) => run[name])),
  );
  console.log(
    `${file}, ${megabytes} MB: offline ${offline} s, first round ${first} s, repair round ${repair} s. ${verdict}`,
  );
}
