import { existsSync, realpathSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { listPrices } from '../core/models.ts';
import { listSecretsOf } from '../core/workflow.ts';
import { Gateway } from '../gateway/gateway.ts';
import { Upstream } from '../gateway/upstream.ts';
import { CLAIM_MS } from '../queue/queue.ts';
import { pickInherited } from '../sandbox/process.ts';
import type { RunContext } from '../steps/attempt.ts';
import { Lineage } from '../steps/lineage.ts';
import { type Definition, readDefinition } from '../store/definitions.ts';
import type { Script } from '../testing/script.ts';
import type { ScriptedCall, ScriptedModel } from '../testing/scripted-model.ts';
import { type Shift, Worker } from '../worker/worker.ts';
import { findSecrets, findUpstream } from './credentials.ts';
import { type Backend, type Host, prepareHome } from './host.ts';
import { findLacks } from './lacks.ts';
import { requireRun } from './lookup.ts';
import { withUpdates } from './updates/courier.ts';

export interface WorkOptions extends Partial<Shift> {
  onScriptedCall?: (call: ScriptedCall) => void;
}

/** Works on a run until nothing more can run, or until the shift ends. */
export function workOnRun(host: Host, backend: Backend, id: string, options: WorkOptions): Promise<void> {
  return withUpdates(host, backend, () => work(host, backend, id, options));
}

async function work(host: Host, { store, queue }: Backend, id: string, options: WorkOptions): Promise<void> {
  const never = new AbortController().signal;
  const { drain = never, halt = never, slots = { free: Number.POSITIVE_INFINITY }, owner, onScriptedCall } = options;
  await Promise.all([prepareHome(host), queue.start()]);
  const home = await realpath(host.home);
  const runStore = store.forRun(id);
  const gateways: Gateway[] = [];
  // A scripted model remembers which of its faults it has made, so it lasts for as long as its script does,
  // and its worker stays with the run.
  const models = new Map<string, ScriptedModel>();

  async function openGateway(definition: Definition): Promise<Gateway> {
    const { workflow, principal, script, inputs } = definition;
    const prices = listPrices(workflow.prices);
    if (!script) return new Gateway(runStore, new Upstream(findUpstream(host, principal) ?? host.upstream), prices);
    const { serveScript } = await import('../testing/scripted-model.ts');
    const values = (await import('../testing/placeholders.ts')).listValues(inputs, definition);
    const key = JSON.stringify([script, [...values]]);
    const model =
      models.get(key) ??
      (await serveScript(script as Script, values, onScriptedCall, join(home, 'runs', id, '.managed')));
    models.set(key, model);
    return new Gateway(runStore, new Upstream({ baseUrl: model.url }), prices, `script ${id}`);
  }

  async function load(): Promise<RunContext> {
    const [run, definition] = await store.read(
      async (db) => [await requireRun(db, id), await readDefinition(db, id)] as const,
    );
    const { workflow, principal, inputs, snapshot, artifactsDir, origin } = definition;
    const gateway = await openGateway(definition);
    gateways.push(gateway);
    const lineage = new Lineage(runStore, definition);
    let lacks = findLacks(host, definition, workflow.steps);
    return {
      id,
      startedAt: run.started_at,
      workflow,
      principal,
      secrets: findSecrets(
        host,
        principal,
        workflow.steps.flatMap((step) => listSecretsOf(workflow, step)),
      ),
      program: host.program ?? {},
      privateFolders: [home, host.cwd, host.env.HOME ?? []]
        .flat()
        .filter((path) => existsSync(path))
        .map((path) => realpathSync(path))
        .filter((path) => path !== '/'),
      revision: run.revision,
      store: runStore,
      gateway,
      home,
      lineage,
      env: pickInherited(host.env),
      inputs,
      script: definition.script as Script | undefined,
      snapshot,
      artifactsDir,
      publishes: store.dialect === 'sqlite' || origin?.host === hostname(),
      findLacks() {
        // The program has claimed its step by now, so if that is to be had, the program is gone.
        if (workflow.steps[0]?.kind === 'program' && Date.now() - run.started_at > CLAIM_MS) lacks.clear();
        // A disk may be mounted while the worker waits.
        if (lacks.size > 0)
          lacks = findLacks(
            host,
            definition,
            [...lacks.keys()].map((name) => lineage.graph.step(name)),
          );
        return lacks;
      },
    };
  }

  try {
    const run = await load();
    const onRest = models.size > 0 ? undefined : options.onRest;
    await new Worker(run, load, queue, { drain, halt, slots, owner, onRest }).work();
  } finally {
    for (const opened of [...gateways, ...models.values()]) await opened.close();
  }
}

/** After a decision: brings the artifacts folder up to date, and ends the run if it has nothing left to do. It starts no step. */
export async function tidyUp(host: Host, backend: Backend, id: string): Promise<void> {
  const { held } = await backend.queue.inspect(backend.store.db, id);
  if (held.length === 0) await workOnRun(host, backend, id, { drain: AbortSignal.abort() });
}
