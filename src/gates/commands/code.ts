import { type Content, compute, OUTSIDE } from './flows.ts';
import type { OwnFiles } from './own-files.ts';

/** Modules that only compute. Any other may bring in anything, as the code under review does. */
const PURE_MODULES = new Set(
  `math cmath decimal fractions statistics random itertools functools operator collections re string json csv sys
  textwrap pprint datetime calendar base64 binascii typing dataclasses numpy scipy sympy pandas
  fs util assert strict warnings posix bigint bignum bigdecimal`.split(/\s+/),
);
const IMPORT =
  /(?:^|[;\n])\s*(?:from\s+([\w.]+)\s+import|import\s+([\w., ]+?)\s*(?=$|[;\n#])|use\s+([\w:]+))|\b(?:from|require|import|library)\s*\(?\s*["']([^"']+)["']/g;
/** Other programs, the network, the machine, the clock and listings of files. */
const REACHES_OUT =
  /\b(?:system|popen|fetch|glob|readdir\w*|stat\w*Sync|existsSync|shell_exec|qx|getline|environ|getenv|ENV(?:IRON)?|now|today|hrtime|localtime|version(?:_info)?|Dir|Deno|Bun|__import__|__version__)\b(?=\s*[.([{<;)]|\s*$| \w+ *<)|\bprocess\.(?!std|argv|exit)|\bnew Date\b(?!\(\s*[^\s)])/;
const OPENS_FILE =
  /\b(?:open|fopen|read_\w+|read\.\w+|readFile\w*|createReadStream|loadtxt|genfromtxt|load|file_get_contents|File\.\w+|ExcelFile)\s*\(\s*(?:["']([^"']+)["']\s*[,)])?/g;
const READS_INPUT = /\b(?:stdin|argv|input)\b/i;

function listImports(code: string): string[] {
  return [...code.matchAll(IMPORT)]
    .flatMap((match) => (match.slice(1).find(Boolean) ?? '').split(','))
    .map((name) => /^(?:node:)?(\w*)/.exec(name.trim())?.[1]?.toLowerCase() ?? '');
}

/** What a program that a model wrote can print, in any of the usual languages. */
export function runCode(code: string, inputs: Content[], files: OwnFiles): Content {
  if (REACHES_OUT.test(code) || listImports(code).some((name) => !PURE_MODULES.has(name))) return OUTSIDE;
  const opened = [...code.matchAll(OPENS_FILE)].flatMap(({ 0: call, 1: path, index }) => {
    if (path) return files.read(path);
    // `json.load(f)` and `read_csv(sys.stdin)` take what was opened or piped.
    return (call.startsWith('load(') && code.slice(0, index).endsWith('json.')) ||
      READS_INPUT.test(code.slice(index, index + 40))
      ? []
      : OUTSIDE;
  });
  return compute([...inputs, ...opened]);
}
