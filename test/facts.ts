import { checkFacts } from '../src/gates/facts/facts.ts';
import { checkCase } from '../src/operations/check.ts';
import { toCase } from '../src/operations/check-cases.ts';
import { openJudges } from '../src/operations/check-judges.ts';
import { createProject } from './project.ts';

export const createSource = (text, label = 'source') => ({ origin: { label }, tier: 'primary', text, echoes: [] });

export const checkOffline = (text, evidence, format = 'markdown') =>
  checkFacts(
    [{ name: 'doc', format, text }],
    [evidence].flat().map((one) => (typeof one === 'string' ? createSource(one) : one)),
  );

export const listFindings = async (...args) => (await checkOffline(...args)).findings.map(({ message }) => message);

/** The gate with the scripted judge, which approves all that `replies` do not rule on. A list of rulings is one reply. */
export async function checkWithJudge(text, evidence, replies = []) {
  const project = createProject();
  const isRulings = replies.every((one) => 'claim' in one || 'statement' in one);
  const model = await project.serve({ facts: { '*': isRulings ? { reason: 'Because.', rulings: replies } : replies } });
  const judges = await openJudges(project.host, 10e9);
  const result = await checkCase(toCase('doc', text, [evidence].flat()), judges).finally(judges.close);
  return { ...result, requests: model.calls.map(({ request }) => request) };
}

export const readMaterial = ({ messages: [{ content }] }) =>
  JSON.parse(typeof content === 'string' ? content : content.map(({ text }) => text).join(''));
