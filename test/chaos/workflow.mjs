export const INVENTED = '$84.7 million';
const TRUE_FIGURE = 'Revenue was $48.2 million.';
export const TOOL_TURNS = 3;

/** How many replies each step's agent needs. */
export const TURNS = { region: 2, tools: TOOL_TURNS + 1, join: 1 };

/** A fan-out whose first answers are wrong, an agent with tools and a checked command, joined. Step names end in `tag`. */
export function buildWorkflow(tag, budget) {
  const retry = { attempts: 30, delay: '20ms' };
  const name = (step) => `${step}${tag}`;
  const steps = {
    fetch: { run: `echo '${TRUE_FIGURE}'` },
    region: { needs: [name('fetch')], each: ['north', 'south', 'west'], prompt: 'Report on {{ item }}.', retry },
    tools: { needs: [name('fetch')], agent: 'shell', prompt: 'Keep a log.', retry, budget: budget / 2 },
    copy: { needs: [name('tools')], run: 'sleep 0.2; cp own.log copy.log', gates: { checks: 'cmp own.log copy.log' } },
    join: { needs: [name('region'), name('copy')], prompt: 'Sum up.', retry },
  };
  return {
    name: 'chaos',
    budget,
    concurrency: 3,
    agents: { default: { maxTokens: 2000 }, shell: { tools: ['Bash'], maxTokens: 2000, sandbox: { waive: 'chaos' } } },
    steps: Object.fromEntries(Object.entries(steps).map(([step, entry]) => [name(step), entry])),
  };
}

const appendLine = (turn) => ({ tool: 'Bash', input: { command: `echo ${turn} >> own.log; sleep 0.1` } });

export const SCRIPT = {
  defaults: { delay: '100ms', usage: { output_tokens: 1000 } },
  steps: {
    region: [`Revenue was ${INVENTED}.`, TRUE_FIGURE],
    tools: [...[...Array(TOOL_TURNS).keys()].map(appendLine), TRUE_FIGURE],
    join: TRUE_FIGURE,
  },
};
