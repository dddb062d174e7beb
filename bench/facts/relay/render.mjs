// Renders an exchange as files that a model can read with a file viewer.
import { stringify } from 'yaml';
import { tryParseJson } from '../../../dist/core/json.js';
import { hashJson } from './exchange.mjs';

const MAX_LINE_LENGTH = 1000;

/** Returns a map from file name to contents. The request file is last, after the files that it refers to. */
export function renderExchange({ name, isRepeat, role, instructions, toolChoice, messages, previous }) {
  const instructionsFile = `${hashJson(instructions)}.instructions.md`;
  const files = new Map([[instructionsFile, renderInstructions(instructions)]]);
  const header = [
    role && `Role: ${role}`,
    `System prompt, tools and output schema: ${instructionsFile}`,
    previous && `Continues: ${previous.name}.request.md. Only its reply and the new messages are shown here.`,
    isRepeat && 'Repeats an earlier request, as an independent vote or a retry. Answer it independently.',
    toolChoice && `tool_choice: ${JSON.stringify(toolChoice)}`,
    `Reply in: ${name}.reply.json`,
  ];
  const sections = messages
    .map((message, index) => ({ ...message, index }))
    .slice(previous?.replyIndex ?? 0)
    .flatMap(({ role, content, index }) => [`# Message ${index + 1}: ${role}`, renderContent(content, files)]);
  const headerList = header.flatMap((line) => (line ? `- ${line}` : [])).join('\n');
  return files.set(`${name}.request.md`, joinSections([`# Request ${name}`, headerList, ...sections]));
}

function renderInstructions({ system, tools, outputSchema }) {
  return joinSections([
    '# System prompt',
    system.map(({ text }) => text).join('\n') || 'None.',
    ...tools.flatMap(({ name, description, input_schema: inputSchema }) => [
      `# Tool: ${name}`,
      description,
      inputSchema && `Input schema:\n${JSON.stringify(inputSchema, undefined, 1)}`,
    ]),
    '# Output schema',
    outputSchema ? JSON.stringify(outputSchema, undefined, 1) : 'None. A final answer is {"text": "…"}.',
  ]);
}

/** Adds each image and PDF in `content` to `files`. */
function renderContent(content, files) {
  if (typeof content === 'string') return renderText(content);
  return content.map((block) => renderBlock(block, files)).join('\n\n');
}

function renderBlock(block, files) {
  if (block.type === 'text') return renderText(block.text);
  if (block.type === 'tool_use') return `## Call ${block.id}: ${block.name}\n\n${renderData(block.input)}`;
  if (block.type === 'tool_result') {
    const heading = `## ${block.is_error ? 'Error from' : 'Result of'} ${block.tool_use_id}`;
    return `${heading}\n\n${renderContent(block.content ?? '', files)}`;
  }
  if (block.source?.type !== 'base64') return renderData(block);
  const extension = /\/(\w+)$/.exec(block.source.media_type)?.[1] ?? 'bin';
  const fileName = `${hashJson(block.source.data)}.${extension}`;
  files.set(fileName, Buffer.from(block.source.data, 'base64'));
  return `Attached ${block.type}: ${fileName}`;
}

function renderText(text) {
  const value = tryParseJson(text);
  return value && typeof value === 'object' ? renderData(value) : text;
}

/** YAML shows a multi-line string verbatim, where JSON would put it on one line with escapes. */
function renderData(value) {
  return stringify(value, { lineWidth: 0, blockQuote: 'literal' }).trimEnd();
}

function joinSections(sections) {
  return `${sections.filter(Boolean).join('\n\n').split('\n').map(wrapLine).join('\n')}\n`;
}

function wrapLine(line) {
  const segments = [];
  let start = 0;
  while (line.length - start > MAX_LINE_LENGTH) {
    const segment = line.slice(start, start + MAX_LINE_LENGTH).replace(/[\uD800-\uDBFF]$/, '');
    const length = segment.lastIndexOf(' ') + 1 || segment.length;
    segments.push(segment.slice(0, length));
    start += length;
  }
  return [...segments, line.slice(start)].join('↩\n');
}
