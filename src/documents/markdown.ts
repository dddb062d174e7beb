import MarkdownIt, { type Token } from 'markdown-it';
import type { Block, Reader } from './document.ts';
import { readHtml } from './html.ts';
import { createSpan, joinSpans, type Span, sliceSpan, splitSpan, trimSpan } from './span.ts';
import { readLines, splitPipeRow, textReader } from './text.ts';

const MAX_NESTING = 100;

const blockParser = new MarkdownIt({ html: true, maxNesting: MAX_NESTING }).disable(['inline', 'text_join']);
const inlineParser = new MarkdownIt({ html: true });
// The links are read, never followed.
inlineParser.validateLink = () => true;

export function readMarkdown(span: Span): Block[] {
  const lines = splitSpan(span, /\r\n?|\n/g);
  /** A token's content lacks the list and quote markers of its lines, so each content line is found in its source line. */
  const locateContent = (content: string, firstLineIndex: number): Span =>
    joinSpans(
      content.split('\n').flatMap((text, index) => {
        const line = lines[firstLineIndex + index];
        const from = line?.text.lastIndexOf(text.trim()) ?? -1;
        return line && from >= 0 ? sliceSpan(line, from, from + text.trim().length) : (line ?? []);
      }),
      '\n',
    );
  const blocks: Block[][] = [];
  let listDepth = 0;
  const tokens = blockParser.parse(span.text, {});
  // The parser drops what is nested deeper than its limit.
  if (tokens.some(({ level }) => level >= MAX_NESTING - 1)) return readLines(span);
  for (const [index, { type, tag, map, content, info }] of tokens.entries()) {
    const [firstLineIndex = 0, endLineIndex = 0] = map ?? [];
    const readInline = (): Span => locateContent(tokens[index + 1]?.content ?? '', firstLineIndex);
    if (type.endsWith('_list_open')) listDepth++;
    else if (type.endsWith('_list_close')) listDepth--;
    else if (type === 'heading_open') blocks.push([{ kind: 'heading', span: readInline(), level: Number(tag[1]) }]);
    else if (type === 'paragraph_open') blocks.push(readLines(readInline(), listDepth));
    else if (type === 'html_block') blocks.push(readHtml(locateContent(content, firstLineIndex)));
    else if (type === 'code_block') blocks.push(readLines(locateContent(content, firstLineIndex)));
    else if (type === 'fence') {
      const language = info.trim().toLowerCase().split(/\s/)[0] ?? '';
      blocks.push([{ kind: 'code', span: locateContent(content, firstLineIndex + 1), language }]);
    } else if (type === 'table_open') {
      const rows = lines
        .slice(firstLineIndex, endLineIndex)
        .toSpliced(1, 1)
        .map((line) => splitPipeRow(trimSpan(sliceSpan(line, /^[\s>]*/.exec(line.text)?.[0].length ?? 0))));
      blocks.push([{ kind: 'table', rows, hasHeader: true }]);
    }
  }
  return blocks.flat();
}

/** Inline Markdown as a reader sees it, except that code keeps its backticks and a link's target follows its text. */
export function renderInline(text: string): string {
  if (!/[*_`[<&\\~]/.test(text)) return text;
  let target = '';
  const renderToken = (token: Token): string => {
    if (token.type === 'code_inline') return `\`${token.content}\``;
    if (token.type === 'image') return `${token.content} (${token.attrGet('src')})`;
    if (token.type === 'link_open') target = token.markup === 'autolink' ? '' : ` (${token.attrGet('href')})`;
    if (token.type === 'link_close') return target;
    if (token.type !== 'html_inline') return token.type.endsWith('break') ? '\n' : token.content;
    const [, name = '', attributes = ''] = /^<\/?([\w-]*)(.*)>$/s.exec(token.content) ?? [];
    // Angle brackets around plain words, as in <company name>, are text and no element.
    if (/^(?: [\p{L}']+)+$/u.test(attributes)) return token.content;
    if (token.content === '<sup>') return ' ^';
    return name === 'br' ? ' ' : (/ href="([^"]+)"/.exec(attributes)?.[1]?.concat(' ') ?? '');
  };
  return (inlineParser.parseInline(text, {})[0]?.children ?? []).map(renderToken).join('');
}

export const markdownReader: Reader = {
  split: textReader.split,
  read: (source, part) => readMarkdown(createSpan(source.slice(part?.start, part?.end), part?.start ?? 0)),
};
