import { INVENTED, TOOL_TURNS, TURNS } from './workflow.mjs';

const ROUNDING_USD = 1e-9;
const sum = (bills) => bills.reduce((total, { usd }) => total + usd, 0);

/** What is wrong with one run, from its log, upstream's `bills` for it, and the file that it published. */
export function auditRun({ view, events, workflow, bills, published, isTight }) {
  const faults = [];
  const require = (isSo, fault) => isSo || faults.push(fault);
  // A judge whose reply is cut on each of its tries leaves its step to a person, as it should.
  const waiting = Object.values(view.steps).filter(({ status }) => status === 'waiting');
  const isCutOff = ({ broken, findings }) => broken && /reply broke off/.test(findings[0].message);
  const isUndecided =
    view.status === 'waiting' && waiting.length > 0 && waiting.every(({ gates }) => gates.some(isCutOff));
  require(isUndecided ||
    view.status === 'passed' ||
    (isTight && view.status === 'over_budget'), `it is ${view.status}`);
  require(events.every(({ seq }, at) => seq === at + 1), 'its log has a gap');
  require(sum(bills) <= view.budgetUsd + ROUNDING_USD, `upstream billed $${sum(bills)}, past its cap`);
  require(sum(bills) <= view.costUsd + ROUNDING_USD, `upstream billed $${sum(bills)}, more than the ledger has`);
  if (view.status === 'passed')
    require(published === `${[...Array(TOOL_TURNS).keys()].join('\n')}\n`, `it published ${JSON.stringify(published)}`);

  const listPasses = (id) =>
    events.filter((event) => event.step === id && event.type === 'step.ended' && event.status === 'passed');
  for (const [id, step] of Object.entries(view.steps)) {
    const name = id.replace(/\[\d+\]/, '');
    const own = events.filter((event) => event.step === id);
    const started = own.find(({ type }) => type === 'step.started');
    for (const need of started ? (workflow.steps[name].needs ?? []) : [])
      require(listPasses(need)[0]?.seq < started.seq, `${id} started before ${need} had passed`);
    require(listPasses(id).length === Number(step.status === 'passed'), `${id} passed ${listPasses(id).length} times`);
    const billed = sum(bills.filter((bill) => bill.step === id));
    require(billed <= (step.budgetUsd ?? billed) + ROUNDING_USD, `upstream billed ${id} past its own cap`);
    if (step.status !== 'passed' || step.instances) continue;

    const lastAttempt = own.slice(own.findLastIndex(({ type }) => type === 'step.started'));
    const gates = [
      'output',
      ...(step.agent ? ['facts', 'quality'] : []),
      ...(workflow.steps[name].gates ? ['checks'] : []),
    ];
    const verdicts = gates.map((gate) =>
      lastAttempt.findLast((event) => event.type === 'gate.ended' && event.gate === gate),
    );
    require(verdicts.every(
      (verdict) => verdict?.passed && verdict.subject === verdicts[0]?.subject,
    ), `${id} passed ungated`);
    require(!String(step.output).includes(INVENTED), `${id} passed with the invented figure`);

    // A call may be lost only if it broke off, or was in flight when its worker lost the step and so was settled late.
    const agentCalls = new Set(
      own.filter(({ type, role }) => type === 'call.held' && role === 'agent').map(({ callId }) => callId),
    );
    const paid = own.filter(
      ({ callId, charge, replacesNanos, error }) =>
        agentCalls.has(callId) && charge === 'exact' && !replacesNanos && !error,
    );
    require(paid.length <= (TURNS[name.replace(/-\d+$/, '')] ?? 0), `${id} bought a finished reply again`);
  }
  return faults;
}
