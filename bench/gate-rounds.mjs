// Prints the seconds that the facts gate takes for a report and for its repair, with the scripted judge, as a step runs it.
// The repair rewords one claim in ten. Arguments: the report, and its source.
import { checkFacts } from '../dist/gates/facts/facts.js';
import { readCase } from '../dist/operations/check-cases.js';
import { openJudges } from '../dist/operations/check-judges.js';
import { startScriptedModel } from '../dist/testing.js';

const [report, source] = process.argv.slice(2);
const model = await startScriptedModel({});
const env = { ANTHROPIC_API_KEY: 'scripted' };
const judges = await openJudges({ cwd: process.cwd(), env, upstream: { baseUrl: model.url } }, 100e9);
const { document, sources } = await readCase(report, [source], process.cwd());
const judge = { consult: judges.consult, votes: 1, memory: new Map() };

async function timeRound(text) {
  const start = performance.now();
  await checkFacts([{ ...document, text }], sources, judge);
  return (performance.now() - start) / 1000;
}

const claims = document.text.split('\n\n');
const repaired = claims.map((claim, index) => (index % 10 === 0 ? `Also: ${claims[index + 1] ?? claim}` : claim));
console.log(JSON.stringify({ first: await timeRound(document.text), repair: await timeRound(repaired.join('\n\n')) }));
await judges.close();
await model.close();
