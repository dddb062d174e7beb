import MarkdownIt, { type Token } from 'markdown-it';
import { locateStatement } from '../core/phrase.ts';
import type { Document } from '../gates/gate.ts';

export interface Mark {
  line: number;
  text: string;
  /** The HTML attributes of the element around it. */
  attributes: Record<string, string>;
}

interface Span {
  start: number;
  end: number;
  mark: Mark;
}

// With `html` off, whatever the text holds is escaped. An image would be fetched from wherever a model says.
const markdown = new MarkdownIt({ html: false }).disable('image');
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);
const { escapeHtml } = markdown.utils;

/**
 * The document as HTML that runs and loads nothing, with each mark that can be placed around its words. `after` gives
 * the HTML that follows a mark.
 */
export function markClaims(
  { format, text }: Pick<Document, 'format' | 'text'>,
  marks: Mark[],
  after: (mark: Mark) => string = () => '',
): { html: string; placed: Set<Mark> } {
  const placed = new Set<Mark>();
  const byLine = new Map<number, Mark[]>();
  for (const mark of marks) byLine.set(mark.line, [...(byLine.get(mark.line) ?? []), mark]);
  const listMarks = (from: number, to: number): Mark[] =>
    Array.from({ length: to - from }, (_, at) => byLine.get(from + at + 1) ?? [])
      .flat()
      .filter((mark) => !placed.has(mark));
  const wrap = (html: string, mark: Mark, isLast = true): string => {
    const attributes = Object.entries(mark.attributes).map(([name, value]) => ` ${name}="${escapeHtml(value)}"`);
    placed.add(mark);
    return `<mark${attributes.join('')}>${html}</mark>${isLast ? after(mark) : ''}`;
  };
  /** `offset` is where `part` starts in the text that the spans are of. */
  const paint = (part: string, offset: number, spans: Span[]): string => {
    let [html, at] = ['', 0];
    for (const { start, end, mark } of spans.filter((span) => span.start < offset + part.length && span.end > offset)) {
      const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, part.length)];
      html +=
        escapeHtml(part.slice(at, from)) + wrap(escapeHtml(part.slice(from, to)), mark, end <= offset + part.length);
      at = to;
    }
    return html + escapeHtml(part.slice(at));
  };

  const source = text.replace(/\r\n?/g, '\n');
  if (format === 'csv') {
    const rows = source
      .split('\n')
      .map((row, at) => listMarks(at, at + 1).reduce((html, mark) => wrap(html, mark), escapeHtml(row)));
    return { html: `<pre>${rows.join('\n')}</pre>`, placed };
  }
  if (format !== 'markdown') return { html: `<pre>${paint(source, 0, findSpans(source, marks))}</pre>`, placed };

  const tokens = markdown.parse(source, {});
  let row: Mark | undefined;
  for (const [at, token] of tokens.entries()) {
    const [from = 0, to = 0] = token.map ?? [];
    if (token.type === 'tr_open' || token.type === 'tr_close') [row] = listMarks(from, to);
    // A strict content policy allows no style attribute.
    if (token.attrGet('style'))
      token.attrs = [['class', String(token.attrGet('style')).replace('text-align:', 'align-')]];
    if (token.type !== 'inline') continue;
    const parts = token.children ?? [];
    const plain = parts.map(plainTextOf).join('');
    const spans = row
      ? [{ start: 0, end: plain.length + Number(tokens[at + 2]?.type !== 'tr_close'), mark: row }]
      : findSpans(plain, listMarks(from, to));
    let offset = 0;
    for (const part of parts) {
      const { length } = plainTextOf(part);
      if (part.type === 'link_open') part.attrs?.push(['rel', 'noopener noreferrer'], ['target', '_blank']);
      if (part.type === 'text' || part.type === 'code_inline') {
        const html = paint(part.content, offset, spans);
        Object.assign(part, { content: part.type === 'text' ? html : `<code>${html}</code>`, type: 'html_inline' });
      }
      offset += length;
    }
  }
  return { html: markdown.renderer.render(tokens, markdown.options, {}), placed };
}

function plainTextOf({ type, content }: Token): string {
  return type.endsWith('break') ? '\n' : content;
}

/** A sentence that is there twice gets a mark each time. */
function findSpans(text: string, marks: Mark[]): Span[] {
  const spans: Span[] = [];
  for (const mark of marks) {
    const span = locateStatement(text, mark.text, spans.at(-1)?.end) ?? locateStatement(text, mark.text);
    if (span && !spans.some(({ start, end }) => start < span.end && span.start < end)) spans.push({ ...span, mark });
  }
  return spans.sort((a, b) => a.start - b.start);
}
