import { posix } from 'node:path';
import { runCode } from './code.ts';
import { type Content, compute, join, NOTHING, OUTSIDE } from './flows.ts';
import type { OwnFiles } from './own-files.ts';

/** A word of a command. Its `text` is as it was written, whatever it expands to. */
export type Argument = Content & { text: string };

export interface Surroundings {
  stdin: Content;
  files: OwnFiles;
  runScript(script: string, inputs: Content[]): Content;
}

const names = (list: string): Set<string> => new Set(list.split(' '));
const SILENT = names('cd set unset export local declare readonly let mkdir touch chmod rm sleep true false : exit');
const WRAPPERS = names('env command builtin exec time timeout nice nohup xargs busybox');
/** Their arguments are never files. */
const CALCULATORS = names('expr seq factor yes tr numfmt basename dirname');
const FILTERS = names(
  'tac rev sort uniq head tail wc cut paste nl fold column bc dc base64 base32 xxd od md5sum sha256sum',
);
/** Filters whose first argument is a program or a pattern. */
const PROGRAMMED = names('awk gawk mawk sed grep egrep jq');
const SHELLS = names('sh bash dash zsh eval source .');
const INTERPRETER = /^(?:python[\d.]*|node|nodejs|tsx|bun|perl|ruby|php|lua|Rscript)$/;
const CODE_OPTION = /^(?:-[a-zA-Z]{0,3}[ceEpr]|--eval|--print)$/;

/** What a program prints. One that is not known here may read anything. */
export function runProgram([program, ...args]: Argument[], around: Surroundings): Content {
  if (!program) return NOTHING;
  const { stdin, files } = around;
  const name = posix.basename(program.text);
  const operands = args.filter(({ text }) => !text.startsWith('-'));
  if (SILENT.has(name)) return NOTHING;
  if (WRAPPERS.has(name)) {
    const at = args.findIndex(({ text }) => !/^-|^[\d.]+[smh]?$|=|^\{\}$/.test(text));
    if (at < 0) return name === 'xargs' ? stdin : OUTSIDE;
    return runProgram(
      [...args.slice(at), ...(name === 'xargs' ? [{ flow: stdin.flow, text: stdin.text ?? '' }] : [])],
      around,
    );
  }
  if (name === 'echo') return join(args, ' ');
  if (name === 'printf') return args.slice(1).some(({ text }) => /^[^{]*\d/.test(text)) ? compute(args) : join(args);
  if (CALCULATORS.has(name)) return compute([...args, stdin]);
  if (name === 'date' && args.some(({ text }) => /^(?:@|--date=)?\d{4}/.test(text))) return compute(args);
  if (name === 'tee') {
    const isAppending = args.some(({ text }) => text === '-a');
    for (const { text } of operands) files[isAppending ? 'append' : 'write'](text, stdin);
    return stdin;
  }
  if ((name === 'cp' || name === 'mv') && operands[0] && operands[1]) {
    files.write(operands[1].text, files.read(operands[0].text));
    return NOTHING;
  }
  if (name === 'cat') return join([stdin, ...readOperands(operands, files)]);
  if (FILTERS.has(name)) return compute([stdin, ...readOperands(dropOptionValues(args), files)]);
  if (PROGRAMMED.has(name)) return runProgrammed(name, args, around);
  if (name === 'sqlite3' && [undefined, ':memory:', ''].includes(operands[0]?.text))
    return /\.(?:import|read|open)\b|\battach\b/i.test(join([stdin, ...args]).text ?? '')
      ? OUTSIDE
      : compute([stdin, ...args]);
  if (SHELLS.has(name) || INTERPRETER.test(name)) return runInterpreter(name, args, around);

  const script = program.text.includes('/') ? files.read(program.text).text : undefined;
  if (script !== undefined) return runInterpreter(/^#!(?!.*sh\b)/.test(script) ? '' : 'sh', [program, ...args], around);
  for (const [at, { text }] of args.entries())
    if (/^(?:-[a-zA-Z]*[oO]|--output)$/.test(args[at - 1]?.text ?? '')) files.write(text, OUTSIDE);
  return OUTSIDE;
}

/** A word such as `5`, `,` or `x=1` is a setting, and no file. */
function readOperands(operands: Argument[], files: OwnFiles): Content[] {
  return operands.map((operand) => {
    const isFile = /^[^=]*\p{L}[^=]*$/u.test(operand.text) && !/^\/dev\/(?:null|stdin)$|^[$<]\(/.test(operand.text);
    return isFile && operand.flow === 'written' ? files.read(operand.text) : operand;
  });
}

/** The arguments that are neither options nor their values. */
function dropOptionValues(args: Argument[]): Argument[] {
  return args.flatMap((arg, at) => {
    const isValue = args[at - 1]?.text === '-v' && /^\w+=/.test(arg.text);
    const isNamed = [1, 2].some((back) => /^--arg(?:json)?$/.test(args[at - back]?.text ?? ''));
    const isSeparator = /^-[Fdt]$/.test(args[at - 1]?.text ?? '') && arg.text.length <= 2;
    return isValue || isNamed || isSeparator || arg.text.startsWith('-') ? [] : arg;
  });
}

function runProgrammed(name: string, args: Argument[], { stdin, files }: Surroundings): Content {
  const has = (option: RegExp): boolean => args.some(({ text }) => option.test(text));
  const [first, ...rest] = dropOptionValues(args);
  const program = first && has(/^-f$/) ? files.read(first.text) : first;
  const isSearch = name.endsWith('grep') && has(/^-\w*[rR]|^--recursive/);
  if (isSearch || program?.text === undefined) return compute([isSearch ? OUTSIDE : (program ?? NOTHING), stdin]);
  const inputs = [stdin, ...args, ...readOperands(rest, files)];
  if (!name.endsWith('awk')) return compute(inputs);
  // A program that is all BEGIN reads none of the files that it is given.
  const isDeaf = /^\s*BEGIN\s*\{[^{}]*\}\s*$/.test(program.text);
  if (/\b(?:getline|system|ENVIRON|systime)\b/.test(program.text)) return OUTSIDE;
  return compute(isDeaf ? args : inputs);
}

function runInterpreter(name: string, args: Argument[], { stdin, files, runScript }: Surroundings): Content {
  const at = args.findIndex(({ text }) => text === '-' || !text.startsWith('-'));
  const [first, ...rest] = at < 0 ? [] : args.slice(at);
  const option = args[at - 1]?.text ?? '';
  const isInline = name === 'eval' || (SHELLS.has(name) ? /^-\w*c$/ : CODE_OPTION).test(option);
  const isPiped = !first || first.text === '-';
  const program = isPiped ? stdin : isInline ? first : files.read(first.text);
  // With no program, as in `node --version`, it tells of itself.
  if (option === '-m' || program.flow === 'outside' || program.text === '') return OUTSIDE;
  const inputs = [...(isPiped ? [] : [stdin]), ...readOperands(dropOptionValues(rest), files)];
  if (program.text === undefined) return compute(inputs);
  return SHELLS.has(name) ? runScript(program.text, inputs) : runCode(program.text, inputs, files);
}
