import { defineWorkflow } from 'gatework';

/** The Gatework side: one agent step. The facts and quality gates are on by default. */
export const briefing = defineWorkflow({
  name: 'briefing',
  inputs: { report: { type: 'path' } },
  agents: {
    analyst: {
      prompt: 'You brief an investor. Give each figure as its source does.',
      tools: ['Read', 'Write', 'Edit'],
      // A call that a crash cuts is charged its whole hold, so keep the hold small.
      maxTokens: 4000,
    },
  },
  steps: {
    brief: {
      agent: 'analyst',
      prompt: 'From {{ inputs.report }}, write brief.md on revenue, profit and debt. Reply with the main point.',
      gates: { checks: 'test -s brief.md || { echo "Write brief.md."; exit 1; }' },
    },
  },
});
