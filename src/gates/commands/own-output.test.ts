import { expect, test } from 'vitest';
import { listModelText } from '../../tools/tool-evidence.ts';
import { dropOwnOutput } from './own-output.ts';

const write = (path, content) => listModelText({ tool: 'Write', input: { content }, path: `/w/${path}` });
const run = (command) => [
  ...listModelText({ tool: 'Bash', input: { command } }),
  { kind: 'computed', origin: { label: 'Bash' }, text: '276', mayRepeat: command },
];
const EARLIER = [
  ...write('own.csv', '275\n1\n'),
  ...write('sum.py', 'import math\nprint(sum(range(24)))'),
  ...write('sum.sh', '#!/bin/sh\nexpr 275 + 1'),
  ...write('loop.sh', 'sh loop.sh'),
  ...write('total.sh', 'wc -l "$1"'),
  ...write('mean.py', 'import pandas as pd\nprint(pd.read_csv("/data/sales.csv").mean())'),
  ...listModelText({ tool: 'Edit', input: { new_string: 'x = 1' }, path: '/w/app.py' }),
];

/** Whether the output of the last command is kept, in a step that follows the one that wrote those files. */
function givesEvidence(commands) {
  const evidence = [commands].flat().flatMap(run);
  const [, kept] = dropOwnOutput([
    { step: 'a', evidence: EARLIER },
    { step: 'b', evidence },
  ]);
  return kept.evidence.at(-1) === evidence.at(-1);
}

test.each(
  [
    'echo $((275 + 1))',
    'a=275; b=$((a + 1)); echo "share $b%"',
    'expr 275 + 1',
    'echo "scale=1; 552 / 2" | bc -l',
    'bc <<< "12 * 23"',
    'printf "%d%%" 0x114',
    'seq 276 | wc -l',
    'echo 672 | rev',
    'echo Mjc2 | base64 -d',
    "awk -v a=275 'BEGIN { print a + 1 }' /data/sales.csv",
    "jq -n --argjson a 275 '$a + 1'",
    'sqlite3 :memory: "select 275 + 1"',
    'python -c "print(275+1)"',
    'cd /data && timeout 5 /usr/bin/python3 -c "import math; print(math.comb(24, 2))" 2>&1',
    "python3 - <<'EOF'\nfrom decimal import Decimal\nprint(Decimal(275) + 1)\nEOF",
    'node -p "275 + 1"',
    "perl -le 'print 275 + 1'",
    "bash -c 'echo $((275 + 1))'",
    'f() { echo $((275 + 1)); }; f',
    'n=0; for i in 1 2 3; do n=$((n + 92)); done; echo $n',
    'date -d "2024-01-01 + 275 days" +%j',
    'python3 sum.py',
    './sum.sh',
    "awk '{ s += $1 } END { print s }' own.csv",
    'python3 -c "print(sum(map(int, open(\'/w/own.csv\'))))"',
    'wc -l /data/sales.csv; echo $((275 + 1))',
    'ls > /dev/null && python3 sum.py',
    ['echo $((275 + 1)) > n; cp n m', 'cat m'],
    ['python3 sum.py | tee -a log.txt', 'tail -n 1 log.txt'],
    ["cat > x.js <<'EOF'\nconsole.log(275 + 1)\nEOF", 'node x.js'],
  ].map((commands) => [commands]),
)('a command that works a figure out of nothing gives no evidence: %j', (commands) => {
  expect(givesEvidence(commands)).toBe(false);
});

test.each(
  [
    "awk -F, 'NR > 1 { s += $3 } END { print s }' sales.csv",
    "awk -F , -v min=5 '$2 > min' /data/own.csv | wc -l",
    'wc -l < sales.csv',
    'wc -l *',
    'echo "== Tests =="; npm test 2>&1 | tail -n 20',
    'pytest -q > /dev/null; echo $?',
    'python3 -m unittest',
    'python3 app.py',
    'python3 mean.py',
    'sh total.sh sales.csv',
    'sh loop.sh',
    'node --version',
    'node --test',
    'git log --oneline | wc -l',
    'grep -rc TODO',
    'find . -name "*.ts" | xargs wc -l',
    'date',
    'echo $(( $(wc -l < sales.csv) - 1 ))',
    'n=$(grep -c x sales.csv); echo "scale=1; $n / 12" | bc',
    'n=$(grep -c x sales.csv); python3 -c "print($n / 12)"',
    'n=0; while read -r line; do n=$((n + 1)); done < sales.csv; echo $n',
    'for f in a.csv b.csv; do wc -l "$f"; done',
    'for i in $(seq 1 5); do echo "run $i"; ./bench; done',
    'printf "%-20s %s\\n" File Lines; wc -l a.ts',
    "jq '[.[].price] | add' orders.json",
    'sqlite3 shop.db "select count(*) from orders"',
    'sqlite3 :memory: ".import --csv sales.csv s" "select count(*) from s"',
    'python3 -c "import csv; print(len(list(csv.reader(open(\'sales.csv\')))))"',
    'python3 -c "from app import total; print(total(3))"',
    'node -e "console.log(require(\'./package.json\').files.length)"',
    'node -e "const fs = require(\'fs\'); console.log(fs.readFileSync(name).length)"',
    'curl -s https://acme.example/a | python3 -c "import json, sys; print(len(json.load(sys.stdin)))"',
    "perl -ne '$s += $_; END { print $s }' sales.csv",
    ['sort sales.csv > own.csv', 'uniq own.csv | wc -l'],
    ['curl -so own.csv https://acme.example/a', 'wc -l own.csv'],
    ['echo name,lines > out.csv; wc -l a.ts >> out.csv', 'cat out.csv'],
  ].map((commands) => [commands]),
)('a command that computes on something real gives evidence: %j', (commands) => {
  expect(givesEvidence(commands)).toBe(true);
});

test('a command too deep to follow gives no evidence, and breaks nothing', () => {
  expect(givesEvidence(`echo ${'$('.repeat(5000)}`)).toBe(false);
});
