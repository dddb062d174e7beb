import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { toText } from '../core/json.ts';
import { approveStep as approve } from '../operations/approve-step.ts';
import { rejectStep as reject } from '../operations/reject-step.ts';
import { tellStep as tell } from '../operations/tell-step.ts';
import { defineAction } from './action.ts';
import { carryOn } from './control.ts';
import { json, run, step } from './fields.ts';
import { runSummary, text } from './run-schemas.ts';

const deciding = { method: 'post', scope: 'approve', output: runSummary } as const;
const reason = text.optional().describe('For the record.');
const subject = text
  .optional()
  .describe("The step's subject when it was looked at. If that has changed, nothing is decided.");

const content = z.union([text, z.strictObject({ base64: z.base64() }), z.null().describe('Leaves the file out.')]);

export const approveStep = defineAction({
  ...deciding,
  summary: 'Pass a step that is waiting for a person',
  path: '/runs/{run}/steps/{step}/approve',
  input: z.strictObject({
    run,
    step,
    reason,
    subject,
    output: json.optional().describe("In place of the step's own."),
    files: z
      .record(text, content)
      .optional()
      .describe('Files to publish in place of its own: the content of each, by name.'),
  }),
  async perform(call, { run: id, output, files: given, ...rest }) {
    const { host, backend } = call;
    const folder = await mkdtemp(join(host.home, 'upload-'));
    try {
      const saving = Object.entries(given ?? {}).map(async ([name, content], at) => {
        if (content === null) return { name, path: '' };
        const path = join(folder, String(at));
        await writeFile(path, typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));
        return { name, path };
      });
      const files = given && (await Promise.all(saving));
      await approve(host, backend, { ...rest, id, files, output: output === undefined ? undefined : toText(output) });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
    return carryOn(call, id);
  },
});

export const rejectStep = defineAction({
  ...deciding,
  summary: 'Fail a step that is waiting for a person, or send work back',
  path: '/runs/{run}/steps/{step}/reject',
  input: z.strictObject({
    run,
    step,
    reason: reason.describe('For the record, and for the agent.'),
    subject,
    retry: step.optional().describe('The step to send back: this one, or one that it follows.'),
  }),
  perform: (call, { run: id, ...rest }) =>
    reject(call.host, call.backend, { ...rest, id }).then(() => carryOn(call, id)),
});

export const tellStep = defineAction({
  ...deciding,
  summary: "Send a message to a step's agent. It counts as evidence",
  path: '/runs/{run}/steps/{step}/tell',
  input: z.strictObject({ run, step, message: text }),
  perform: (call, { run, step, message }) =>
    tell(call.host, call.backend, run, step, message).then(() => carryOn(call, run)),
});
