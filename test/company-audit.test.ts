import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { approveStep } from '../src/operations/approve-step.ts';
import { rerun } from '../src/operations/rerun.ts';
import { createProject } from './project.ts';

const example = (name) => fileURLToPath(new URL(`../examples/company-audit/${name}`, import.meta.url));
const listUnpassed = ({ steps }) =>
  Object.entries(steps).flatMap(([name, { status }]) => (status === 'passed' ? [] : `${name} ${status}`));

test('the audit example goes through its sign-off to its deliverables, by either branch', async () => {
  const project = createProject();
  const unpack = (name) =>
    String(execFileSync('tar', ['-xzOf', project.path('artifacts/r/deliverables.tar.gz'), `deliverables/${name}`]));
  const held = await project.run(undefined, {
    file: example('workflow.yaml'),
    script: example('script.yaml'),
    inputs: { company: 'Nonesuch Outfitters', offer: example('offer.md'), documents: example('documents') },
  });
  expect(listUnpassed(held)).toEqual(['private-financials skipped', 'sign-off waiting', 'package pending']);
  expect([...held.eventsOf('tool.call.error'), ...held.eventsOf('policy.violation')]).toEqual([]);
  expect(held.eventsOf('gate.ended').flatMap(({ findings }) => findings)).toMatchObject([
    { where: 'business-case.md:17', message: expect.stringContaining('comes to 540,000') },
    { where: 'audit.json', message: expect.stringContaining("required property 'source'") },
  ]);
  expect(project.exists('artifacts/r/deliverables')).toBe(false);

  expect((await project.act(approveStep, { step: 'sign-off' })).status).toBe('passed');
  expect(unpack('business-case.md')).toContain('$540,000');
  expect(unpack('call-brief.md')).toContain('27% of comments. (customer-survey.md)');
  expect(unpack('research/financials.md')).toContain('annual-report.md');
  expect(unpack('SHA256SUMS').match(/research\//g)).toHaveLength(13);

  const again = await project.act(rerun, { inputs: { ownership: 'private' } });
  expect(listUnpassed(again)).toEqual(['public-financials skipped', 'sign-off waiting', 'package pending']);
  expect(again.steps.financials.output).toMatchObject({ revenue: 400_000_000, source: 'trade-press.md' });
  expect((await project.act(approveStep, { step: 'sign-off' })).status).toBe('passed');
  expect(unpack('research/financials.md')).toContain('not audited');

  const env = { COMPANY: JSON.stringify({ listing: null }), OWNERSHIP: 'auto' };
  expect(String(execFileSync(process.execPath, [example('scripts/choose-financials.mjs')], { env }))).toBe('private\n');
}, 240_000);
