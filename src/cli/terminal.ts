import { relative } from 'node:path';
import { styleText } from 'node:util';
import type { RunStatus, StepStatus } from '../core/run.ts';
import type { CheckStatus } from '../operations/check-result.ts';

type Style = Parameters<typeof styleText>[0];
type Status = RunStatus | StepStatus | CheckStatus;

const hasColors = process.stdout.isTTY && process.stderr.isTTY && process.stdout.hasColors();

const STATUS_LOOKS: Record<Status, [mark: string, style: Style]> = {
  pending: ['·', 'dim'],
  queued: ['·', 'cyan'],
  running: ['●', 'cyan'],
  waiting: ['!', 'yellow'],
  paused: ['‖', 'yellow'],
  over_budget: ['$', 'yellow'],
  unconfirmed: ['?', 'yellow'],
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  skipped: ['–', 'dim'],
  cancelled: ['✗', 'dim'],
};

export function paint(style: Style, text: string): string {
  return hasColors && text ? styleText(style, text) : text;
}

export function paintStatus(status: Status, text: string = status): string {
  return paint(STATUS_LOOKS[status][1], text);
}

export function markOf(status: Status): string {
  return paintStatus(status, STATUS_LOOKS[status][0]);
}

/** Text from a model or a command stays text: it cannot move the cursor, recolour or reorder the terminal. */
export function defuse(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function oneLine(text: string): string {
  return defuse(text.replace(/\s+/g, ' ')).trim();
}

export function formatClock(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

export function formatTime(time: string): string {
  return new Date(time).toLocaleString('sv-SE');
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** Relative when it is under the current folder. */
export function showPath(path: string): string {
  const nearby = relative(process.cwd(), path);
  return defuse(nearby.startsWith('..') ? path : nearby);
}

/** One word of a command that the user is to paste. */
export function quoteForShell(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}

export function printLines(lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}
