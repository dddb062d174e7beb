import type { z } from 'zod';
import type { Action } from './action.ts';
import * as administration from './administration.ts';
import { cancelRun, listWorkflows, pauseRun, rerunSteps, resumeRun, startRun } from './control.ts';
import * as decisions from './decisions.ts';
import * as oversight from './oversight.ts';
import * as runs from './runs.ts';
import * as work from './work.ts';

const control = { listWorkflows, startRun, pauseRun, cancelRun, resumeRun, rerunSteps };

/** Under their OpenAPI tags. */
export const GROUPS: Record<string, Record<string, Action>> = {
  control,
  runs,
  work,
  decisions,
  oversight,
  administration,
};

type Actions = typeof control & typeof runs & typeof work & typeof decisions & typeof oversight & typeof administration;

/** For the console, which calls these over HTTP. */
export type Api = {
  [Name in keyof Actions]: {
    input: z.input<Actions[Name]['input']>;
    output: Awaited<ReturnType<Actions[Name]['perform']>>;
  };
};
