import { Cron } from 'croner';
import { messageOf } from '../core/errors.ts';

export interface Rule {
  cron: string;
  timezone: string;
}

/** The times at which the rule is due after `afterMs`, earliest first. */
export function* listTicks({ cron, timezone }: Rule, afterMs: number): Generator<number> {
  const clock = new Cron(cron, { timezone });
  for (let due = clock.nextRun(new Date(afterMs)); due; due = clock.nextRun(due)) yield due.getTime();
}

export function findCronFault(rule: Rule): { key: keyof Rule; message: string; hint: string } | undefined {
  try {
    new Intl.DateTimeFormat('en', { timeZone: rule.timezone });
  } catch {
    return {
      key: 'timezone',
      message: `There is no time zone ${rule.timezone}.`,
      hint: 'Use a name such as Europe/Paris.',
    };
  }
  const hint = 'Give minute, hour, day, month and weekday, such as "0 6 * * mon".';
  try {
    return listTicks(rule, Date.now()).next().done ? { key: 'cron', message: 'It is never due.', hint } : undefined;
  } catch (error) {
    return { key: 'cron', message: messageOf(error).replace(/^CronPattern: /, 'It cannot be read: '), hint };
  }
}
