import { type Template, type Token, TypeGuards, Value, type Variable } from 'liquidjs';
import type { Graph } from '../core/graph.ts';
import type { Step } from '../core/workflow.ts';
import { itemsOf, objectShape, type Shape, shapeStep, stepInto, typeOf } from './shapes.ts';
import type { Path, Source } from './source.ts';
import { suggest } from './suggest.ts';
import { describeLiquidError, isTemplate, liquid } from './templates.ts';

const TAGS = ['if', 'unless', 'case', 'for', 'break', 'continue', 'assign', 'capture', 'comment', '#', 'raw'];
const FILE_TAG = /\{%-?\s*(include|render|layout)\b/;
/** Other programs use braces too, as in `docker --format '{{.Id}}'`, so only our own names count. */
const TEMPLATE_IN_COMMAND = /\{\{-?\s*((?:inputs|steps|run)[.[][^}|]*|(?:item|index|workspace)\b[^}|]*)/;
const SYNTAX_HINT =
  'Write and, or, not, ==, !=, <, > or contains, with no brackets, and arithmetic as | plus: 1. ' +
  'For literal braces, wrap them in {% raw %} and {% endraw %}.';

/** Checks the templates of one step against what that step will be able to see. */
export class TemplateChecker {
  readonly #source: Source;
  readonly #graph: Graph<Step>;
  readonly #step: Step;
  readonly #names: Map<string, Shape>;
  readonly #declaredSteps: string[];

  constructor(source: Source, graph: Graph<Step>, step: Step, inputs: Shape, declaredSteps: string[]) {
    this.#source = source;
    this.#graph = graph;
    this.#step = step;
    this.#declaredSteps = declaredSteps;
    this.#names = new Map([
      ['inputs', inputs],
      ['steps', {}],
      ['run', objectShape({ id: { type: 'string' } })],
    ]);
  }

  /** Checks `if` and `each`, which come before there is an item or a workspace, and then makes those known. */
  checkControl(path: Path): void {
    const { if: condition, each } = this.#step;
    const conditionType =
      condition === undefined ? undefined : typeOf(this.#checkExpression(condition, [...path, 'if']));
    if (conditionType && conditionType !== 'boolean') {
      const comparison = { array: '.size > 0', string: ' != ""', object: ' != nil' }[conditionType] ?? ' > 0';
      this.#source.report(
        [...path, 'if'],
        'if must give true or false.',
        `Compare it, as in ${condition}${comparison}.`,
      );
    }
    const list = typeof each === 'string' ? this.#checkExpression(each, [...path, 'each']) : {};
    if ((typeOf(list) ?? 'array') !== 'array') {
      const hint = 'Name a list input or a list in an output schema, or split text with | split: ",".';
      this.#source.report([...path, 'each'], `each must give a list, which ${each} is not.`, hint);
    }
    this.#names.set('workspace', { type: 'string' });
    if (each !== undefined) this.#names.set('item', itemsOf(list)).set('index', { type: 'number' });
  }

  /** `shape` is that of a round's output. */
  checkRepeat(until: string, shape: Shape, path: Path): void {
    this.#names.set('output', shape);
    this.#checkExpression(until, path);
    this.#names.delete('output');
    this.#names.set('previous', shape);
  }

  checkTemplate(template: string, path: Path): void {
    if (!isTemplate(template) || this.#refuseActionsSyntax(template, path)) return;
    const fileTag = FILE_TAG.exec(withoutRaw(template));
    if (fileTag) {
      const hint = 'Give the agent the file as a path input, or print it from a run step.';
      this.#source.report(path, `Templates cannot read files with ${fileTag[1]}.`, hint, { text: fileTag[0] });
    } else this.#checkParsed(template, path);
  }

  checkCommand(command: string, path: Path): void {
    const [found, name] = TEMPLATE_IN_COMMAND.exec(command) ?? [];
    if (!found) return;
    const hint = `Write env: { VALUE: "{{ ${name?.trim()} }}" } and use "$VALUE", so that it is never read as shell.`;
    this.#source.report(path, 'A command cannot hold a template.', hint, { text: found });
  }

  #refuseActionsSyntax(text: string, path: Path): boolean {
    if (!withoutRaw(text).includes('${{')) return false;
    const hint = 'Drop it. For a dollar sign before a value, write {{ "$" }}{{ value }}.';
    this.#source.report(path, 'A template has no $ before its {{.', hint, { text: '${{' });
    return true;
  }

  /** Returns the expression's shape when it is a plain name or a literal. */
  #checkExpression(expression: string, path: Path): Shape {
    if (this.#refuseActionsSyntax(expression, path)) return {};
    if (isTemplate(expression)) {
      this.#source.report(path, 'This is an expression, not a template.', 'Write it without {{ and }}.');
      return {};
    }
    const shapes = this.#checkParsed(`{{ ${expression} }}`, path);
    if (!shapes) return {};
    const { initial, filters } = new Value(expression, liquid);
    if (filters.length > 0 || initial.postfix.length > 1) return {};
    return TypeGuards.isQuotedToken(initial.postfix[0]) ? { type: 'string' } : (shapes[0] ?? {});
  }

  /** The shapes of the names used, or `undefined` if the template does not parse. */
  #checkParsed(template: string, path: Path): Shape[] | undefined {
    let nodes: Template[];
    try {
      nodes = liquid.parse(template);
    } catch (error) {
      const reason = describeLiquidError(error);
      const filter = /^undefined filter: (.*)/.exec(reason)?.[1];
      const hint = filter ? suggest(filter, Object.keys(liquid.filters), '') : SYNTAX_HINT;
      const { token } = error as { token?: { begin: number } };
      const text =
        filter ??
        template
          .slice(token?.begin)
          .split('\n')[0]
          ?.replace(/ \}\}$/, '');
      this.#source.report(path, `The template is not valid: ${reason}.`, hint, { text });
      return undefined;
    }
    for (const node of walk(nodes)) this.#checkNode(node, path);
    const { globals } = liquid.analyzeSync(nodes, { partials: false });
    return Object.values(globals).flatMap((uses) => uses.map((variable) => this.#checkVariable(variable, path)));
  }

  #checkNode(node: Template, path: Path): void {
    const pointer = { text: node.token.getText() };
    if (TypeGuards.isTagToken(node.token) && !TAGS.includes(node.token.name)) {
      this.#source.report(
        path,
        `The tag ${node.token.name} is not available.`,
        `Choose from: ${TAGS.join(', ')}.`,
        pointer,
      );
    }
    for (const value of node.arguments?.() ?? []) {
      if (!(value instanceof Value)) continue;
      const operators = value.initial.postfix.filter(TypeGuards.isOperatorToken).map(({ operator }) => operator);
      const binary = operators.filter((operator) => operator !== 'not').length;
      if (value.initial.postfix.length - operators.length !== binary + 1) {
        this.#source.report(path, 'An operator or a value is missing from this expression.', SYNTAX_HINT, pointer);
      } else if (operators.includes('and') && operators.includes('or')) {
        const hint = 'Liquid would read them right to left. Use only one of the two, or nest {% if %} tags.';
        this.#source.report(path, 'An expression cannot mix and with or.', hint, pointer);
      }
      this.#checkChoices(value.initial.postfix, path);
    }
  }

  /** A misspelt choice would skip its step on every run, and say nothing. */
  #checkChoices(postfix: Token[], path: Path): void {
    for (const [at, token] of postfix.entries()) {
      if (!TypeGuards.isOperatorToken(token) || !['==', '!='].includes(token.operator)) continue;
      const sides = postfix.slice(Math.max(0, at - 2), at);
      const name = sides.find(TypeGuards.isPropertyAccessToken)?.getText();
      const text = sides.find(TypeGuards.isQuotedToken)?.content;
      const { shape } = this.#findShape(name?.split('.') ?? []);
      const choices = typeof shape === 'string' ? undefined : shape.enum;
      if (!text || !Array.isArray(choices) || choices.includes(text)) continue;
      const hint = choices.includes(Number(text))
        ? 'Write a number without quotes.'
        : suggest(text, choices.map(String), '');
      this.#source.warn(path, `${name} is never ${JSON.stringify(text)}.`, hint);
    }
  }

  #checkVariable({ segments }: Variable, path: Path): Shape {
    const { shape, owner } = this.#findShape(segments);
    if (typeof shape !== 'string') return shape;
    this.#source.report(path, `Unknown name ${owner}.`, shape, { text: owner });
    return {};
  }

  /** For a name that is unknown, gives a hint and the part of it that is wrong. */
  #findShape([root, ...keys]: Variable['segments']): { shape: Shape | string; owner: string } {
    if (typeof root !== 'string') return { shape: {}, owner: '' };
    let owner = root;
    let shape = this.#names.get(root) ?? this.#explainUnknown(root);
    for (const key of keys) {
      if (typeof shape === 'string') break;
      shape = owner === 'steps' && typeof key === 'string' ? this.#shapeOfStep(key) : stepInto(shape, key, owner);
      owner += typeof key === 'string' ? `.${key}` : `[${key}]`;
    }
    return { shape, owner };
  }

  #explainUnknown(name: string): string {
    const { each } = this.#step;
    if (name === 'item' || name === 'index') {
      return each === undefined
        ? `Only a step with each has an ${name}.`
        : 'if and each are decided once, before there are items. To leave items out, add | where: to each.';
    }
    if (name === 'workspace') return 'if and each are decided before the step has a workspace.';
    if (typeof stepInto(this.#names.get('inputs') ?? {}, name, 'inputs') !== 'string')
      return `Did you mean inputs.${name}?`;
    if (name === 'needs' || this.#declaredSteps.includes(name))
      return `Write steps.${name === 'needs' ? 'NAME' : name}.output.`;
    return suggest(name, [...this.#names.keys()], '');
  }

  #shapeOfStep(name: string): Shape | string {
    if (this.#graph.isAncestor(name, this.#step.name)) return shapeStep(this.#graph.step(name));
    if (!this.#declaredSteps.includes(name)) return suggest(name, this.#declaredSteps, '');
    if (name === this.#step.name) return 'A step cannot use its own output.';
    // With a cycle or a broken step in the way, ancestry is unknown, and that fault has its own report.
    const isKnown = this.#graph.isOrdered(name) && this.#graph.isOrdered(this.#step.name);
    return isKnown ? `Add ${name} to the needs of ${this.#step.name}, so that it has run by then.` : {};
  }
}

function withoutRaw(template: string): string {
  return template
    .split(/\{%-?\s*endraw\s*-?%\}/)
    .map((part) => part.split(/\{%-?\s*raw\s*-?%\}/)[0])
    .join('');
}

function* walk(nodes: Template[]): Generator<Template> {
  for (const node of nodes) {
    yield node;
    yield* walk((node.children?.(false, true).next().value as Template[]) ?? []);
  }
}
