import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { type Content, compute, join, NOTHING, OUTSIDE } from './flows.ts';
import type { OwnFiles } from './own-files.ts';
import { type Argument, runProgram } from './programs.ts';

/** A script can run itself. */
const MOST_SCRIPTS = 20;

function listChildren(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => {
    children.push(child);
  });
  return children;
}

/** Follows where the output of one shell command comes from, without running it. */
export class Shell {
  readonly #files: OwnFiles;
  readonly #variables = new Map<string, Content>();
  readonly #functions = new Map<string, SyntaxNode>();
  #arguments: Content = NOTHING;
  /** Whether what runs, or how often, turns on something outside. A count of a file's lines is then no invention. */
  #isSteered = false;
  #scripts = 0;

  constructor(files: OwnFiles) {
    this.#files = files;
  }

  run(script: string, inputs: Content[] = []): Content {
    return this.#call(parse(script), inputs);
  }

  #call(body: SyntaxNode, inputs: Content[]): Content {
    if (++this.#scripts > MOST_SCRIPTS) return OUTSIDE;
    const outer = this.#arguments;
    // An argument may be a file's name, and then it stands for what is in the file.
    this.#arguments = inputs.length > 0 ? compute(inputs) : NOTHING;
    const output = this.#follow(body, inputs.some(({ flow }) => flow === 'outside') ? OUTSIDE : NOTHING);
    this.#arguments = outer;
    return output;
  }

  #follow(node: SyntaxNode, stdin: Content): Content {
    const followAll = (nodes: readonly SyntaxNode[]): Content[] => nodes.map((child) => this.#follow(child, stdin));
    switch (node.type) {
      case 'Command':
        return this.#redirect(node.redirects, stdin, (input) => this.#runCommand(node, input));
      case 'Redirected':
        return this.#redirect(node.redirects, stdin, (input) => this.#follow(node.command, input));
      case 'Pipeline':
        return node.commands.reduce((input: Content, command) => this.#follow(command, input), stdin);
      case 'Function':
        this.#functions.set(node.name.value, node.body);
        return NOTHING;
      case 'For': {
        const isOutside = followAll(node.wordlist ?? []).some(({ flow }) => flow === 'outside');
        const names = (node.wordlist ?? []).map(({ value }) => value).join(' ');
        this.#variables.set(node.name.value, isOutside ? OUTSIDE : { flow: 'written', text: names });
        return this.#steer(isOutside, () => this.#follow(node.body, stdin));
      }
      case 'While':
      case 'If': {
        const [clause, ...rest] = listChildren(node) as [SyntaxNode, ...SyntaxNode[]];
        const isOutside = this.#follow(clause, stdin).flow === 'outside';
        return this.#steer(isOutside, () => join(followAll(rest)));
      }
      case 'Assignment': {
        const value = this.#follow(node.value, stdin);
        this.#variables.set(node.name, this.#isSteered && value.flow === 'worked' ? OUTSIDE : value);
        return value;
      }
      case 'ArithmeticCommand':
      case 'ArithmeticFor': {
        const head = listChildren(node).filter(({ type }) => type !== 'CompoundList');
        const isOutside = this.#isSteered || followAll(head).some(({ flow }) => flow === 'outside');
        const name = node.type === 'ArithmeticCommand' ? /[a-z_]\w*/i.exec(node.body)?.[0] : undefined;
        if (name) this.#variables.set(name, compute(isOutside ? [OUTSIDE] : []));
        return node.type === 'ArithmeticFor' ? this.#steer(isOutside, () => this.#follow(node.body, stdin)) : NOTHING;
      }
      case 'ArithmeticExpansion':
        return compute([...followAll(listChildren(node)), this.#isSteered ? OUTSIDE : NOTHING]);
      case 'ArithmeticBinary':
      case 'ArithmeticTernary':
        return compute(followAll(listChildren(node)));
      case 'ArithmeticWord':
        // A name that was never set is zero.
        return node.parts
          ? compute(followAll(node.parts))
          : (this.#variables.get(node.value.replace('$', '')) ?? NOTHING);
      case 'SimpleExpansion':
        return this.#readVariable(node.text.slice(1));
      case 'ParameterExpansion':
        return node.prefix || node.operation
          ? compute([this.#readVariable(node.parameter)])
          : this.#readVariable(node.parameter);
      case 'Glob':
      case 'ExtendedGlob':
        return OUTSIDE;
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return { flow: 'written', text: node.value };
      case 'Word':
      case 'HereDocBody':
        return node.parts
          ? join(followAll(node.parts), '')
          : { flow: 'written', text: node.type === 'Word' ? node.value : node.text };
      case 'DoubleQuoted':
        return join(followAll(node.parts), '');
      default:
        return join(followAll(listChildren(node)));
    }
  }

  #runCommand({ name, prefix, args }: Command, stdin: Content): Content {
    for (const assignment of prefix) if (assignment.type === 'Assignment') this.#follow(assignment, stdin);
    const words = (name ? [name, ...args] : []).map((word): Argument => {
      const { flow, text } = this.#follow(word, NOTHING);
      return { flow, text: text ?? word.text };
    });
    if (name?.value === 'read') {
      for (const { text } of words.slice(1)) this.#variables.set(text, stdin);
      return stdin.flow === 'outside' ? OUTSIDE : NOTHING;
    }
    const body = this.#functions.get(name?.value ?? '');
    if (body) return this.#call(body, [stdin, ...(words.length > 1 ? [OUTSIDE] : [])]);
    return runProgram(words, { stdin, files: this.#files, runScript: (script, inputs) => this.run(script, inputs) });
  }

  #redirect(redirects: readonly Redirection[], piped: Content, run: (stdin: Content) => Content): Content {
    let stdin = piped;
    for (const redirect of redirects) {
      const given = redirect.type === 'HereDoc' ? redirect.body : redirect.target;
      if (!given || !redirect.operator.startsWith('<')) continue;
      const content = this.#follow(given, NOTHING);
      const isFile = redirect.type === 'Redirect' && content.text !== undefined && !given.text.startsWith('<(');
      stdin = isFile ? (content.text === '/dev/null' ? NOTHING : this.#files.read(content.text ?? '')) : content;
    }
    let output = run(stdin);
    for (const redirect of redirects) {
      if (redirect.type !== 'Redirect' || !/^&?>[>|]?$/.test(redirect.operator) || !redirect.target) continue;
      if (redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value !== 1) continue;
      const path = this.#follow(redirect.target, NOTHING).text ?? redirect.target.value;
      if (/^\/dev\/(?!null)/.test(path)) continue;
      this.#files[redirect.operator.endsWith('>>') ? 'append' : 'write'](path, output);
      // Its errors are still shown.
      if (output.flow !== 'outside') output = NOTHING;
    }
    return output;
  }

  #readVariable(name: string): Content {
    if (/^[\d@*]$/.test(name)) return this.#arguments;
    return this.#variables.get(name) ?? (name === 'RANDOM' ? compute([]) : OUTSIDE);
  }

  #steer(isOutside: boolean, run: () => Content): Content {
    const wasSteered = this.#isSteered;
    this.#isSteered ||= isOutside;
    const output = run();
    this.#isSteered = wasSteered;
    return isOutside ? join([output, OUTSIDE]) : output;
  }
}
