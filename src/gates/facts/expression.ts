import jsep from 'jsep';

const MAX_EXPRESSION_LENGTH = 4000;

const OPERATORS: Record<string, { precedence: number; symbol: string; apply(a: number, b: number): number }> = {
  '+': { precedence: 1, symbol: '+', apply: (a, b) => a + b },
  '-': { precedence: 1, symbol: '−', apply: (a, b) => a - b },
  '*': { precedence: 2, symbol: '×', apply: (a, b) => a * b },
  '/': { precedence: 2, symbol: '/', apply: (a, b) => a / b },
  '**': { precedence: 3, symbol: '^', apply: (a, b) => a ** b },
};

/** `isFactor` if it multiplies, divides or is an exponent. `termCount` is that of a sum which it divides. */
export type Literal =
  { kind: 'number'; value: number; isFactor: boolean; termCount: number } | { kind: 'count'; items: string[] };
export type Node =
  Literal | { kind: 'negation'; operand: Node } | { kind: 'operation'; operator: string; left: Node; right: Node };

export interface Expression {
  root: Node;
  literals: Literal[];
  hasDivision: boolean;
}

function countTerms(node: Node): number {
  return node.kind === 'operation' && node.operator === '+' ? countTerms(node.left) + countTerms(node.right) : 1;
}

/** Throws unless `expression` is numbers, `+ - * / **`, brackets and `count("item", …)`. */
export function parseExpression(expression: string): Expression {
  const literals: Literal[] = [];
  const convert = (parsed: jsep.Expression, isFactor: boolean, termCount = 0): Node => {
    const node = parsed as jsep.CoreExpression;
    if (node.type === 'UnaryExpression' && node.operator === '-')
      return { kind: 'negation', operand: convert(node.argument, isFactor) };
    if (node.type === 'BinaryExpression' && node.operator in OPERATORS) {
      const hasFactors = node.operator !== '+' && node.operator !== '-';
      const left = convert(node.left, hasFactors);
      return {
        kind: 'operation',
        operator: node.operator,
        left,
        right: convert(node.right, hasFactors, node.operator === '/' ? countTerms(left) : 0),
      };
    }
    const isCount =
      node.type === 'CallExpression' &&
      node.callee.name === 'count' &&
      node.arguments.every(({ value }) => typeof value === 'string');
    if (isCount) literals.push({ kind: 'count', items: node.arguments.map(({ value }) => String(value)) });
    else if (node.type === 'Literal' && typeof node.value === 'number')
      literals.push({ kind: 'number', value: node.value, isFactor, termCount });
    else throw new Error('it is not plain arithmetic');
    return literals.at(-1) as Literal;
  };
  if (expression.length > MAX_EXPRESSION_LENGTH)
    throw new Error(`it is longer than ${MAX_EXPRESSION_LENGTH} characters`);
  const replacements: Record<string, string> = { '×': '*', '÷': '/', '−': '-', '^': '**' };
  const plain = expression.replace(/"(?:[^"\\]|\\.)*"|[×÷−^$€£%]|(?<=\d),(?=\d{3})/g, (text) =>
    text.startsWith('"') ? text : (replacements[text] ?? ''),
  );
  try {
    return { root: convert(jsep(plain), false), literals, hasDivision: plain.includes('/') };
  } catch {
    throw new Error('it is not plain arithmetic');
  }
}

export function evaluateNode(node: Node, getValue: (literal: Literal) => number): number {
  if (node.kind === 'negation') return -evaluateNode(node.operand, getValue);
  if (node.kind !== 'operation') return getValue(node);
  return (
    OPERATORS[node.operator]?.apply(evaluateNode(node.left, getValue), evaluateNode(node.right, getValue)) ?? Number.NaN
  );
}

/** A factor for which `formatLiteral` gives no text is left out. */
export function formatNode(node: Node, formatLiteral: (literal: Literal) => string, minPrecedence = 0): string {
  if (node.kind === 'negation') return `−${formatNode(node.operand, formatLiteral, 3)}`;
  if (node.kind !== 'operation') return formatLiteral(node);
  const { precedence = 0, symbol = '' } = OPERATORS[node.operator] ?? {};
  const [left, right] = [
    formatNode(node.left, formatLiteral, precedence),
    formatNode(node.right, formatLiteral, precedence + 1),
  ];
  if (!right || !left) return right ? `${node.operator === '*' ? '' : `1 ${symbol} `}${right}` : left;
  const text = `${left} ${symbol} ${right}`;
  return precedence < minPrecedence ? `(${text})` : text;
}

export const getWrittenValue = (literal: Literal): number =>
  literal.kind === 'count' ? literal.items.length : literal.value;

/** The value of arithmetic on any numbers, or NaN. */
export function calculate(expression: string): number {
  try {
    return evaluateNode(parseExpression(expression).root, getWrittenValue);
  } catch {
    return Number.NaN;
  }
}
