import type { WorkflowCode } from '../core/code.ts';
import type { Principal } from '../core/principal.ts';
import type { Secret } from '../core/secret.ts';
import type { Host } from '../operations/host.ts';
import type { InlineWorkflow } from '../workflow/load.ts';
import type { Acting, GateworkOptions } from './options.ts';
import { type PrincipalDefinition, splitPrincipal } from './principal.ts';

export interface Provided {
  host: Host;
  principal: string | Principal | undefined;
}

/** The keys, functions and principals that a program has given, and that are kept only in its memory. */
export class Provisions {
  /** It sees whatever is given later, too. */
  readonly host: Host;
  readonly #code = new Map<string, WorkflowCode>();
  readonly #given = new Map<string, Secret>();
  readonly #principals = new Map<string, Principal>();

  constructor(host: Host, { hooks, workflows = [], principals = [] }: GateworkOptions) {
    this.host = { ...host, given: this.#given, program: { code: this.#code, hooks } };
    for (const { data, code } of workflows) this.#code.set(data.name, code);
    for (const principal of principals) this.#keep(principal);
  }

  /** Keeps what one call gives. The call gets its own copy, which a later call under the same names cannot change. */
  provide(acting: Acting['principal'], workflow?: string | InlineWorkflow): Provided {
    if (typeof workflow === 'object') this.#code.set(workflow.data.name, workflow.code);
    if (typeof acting === 'object') this.#keep(acting);
    const id = typeof acting === 'object' ? acting.id : acting;
    const program = { ...this.host.program, code: new Map(this.#code) };
    return {
      host: { ...this.host, given: new Map(this.#given), program },
      principal: this.#principals.get(id ?? 'default') ?? id,
    };
  }

  #keep(definition: PrincipalDefinition): void {
    const { principal, given } = splitPrincipal(definition);
    this.#principals.set(principal.id, principal);
    for (const [key, value] of given) this.#given.set(key, value);
  }
}
