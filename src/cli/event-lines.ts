import { describeEvent } from '../core/describe-event.ts';
import type { RunEvent } from '../core/events.ts';
import { clip } from '../core/text.ts';
import { formatClock, oneLine, paint } from './terminal.ts';

const LINE_LENGTH = 400;

export function formatEvent(event: RunEvent): string {
  const time = formatClock(event.at);
  const prefix = `${paint('dim', time)} ${paint('bold', event.step ?? 'run')}${event.delegation ? ` ${oneLine(event.delegation)}` : ''}`;
  return [describeEvent(event)]
    .flat()
    .map((line) => `${prefix} ${line.startsWith('  ') ? '  ' : ''}${clip(oneLine(line), LINE_LENGTH)}\n`)
    .join('');
}
