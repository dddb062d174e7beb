import type { ErrorObject, Options } from 'ajv';
import type { Json, JsonObject } from '../core/json.ts';

/** Lists how a value departs from the schema. Empty when it fits. `whole` is what to call the value. */
export type Validator = (value: Json, whole?: string) => string[];

/** Strict about unknown keywords, since a mistyped `required` would silently check nothing. */
const OPTIONS: Options = {
  allErrors: true,
  strictTypes: false,
  strictTuples: false,
  addUsedSchema: false,
  logger: false,
};

type Compile = (schema: JsonObject) => Validator;

const compilers = new Map<boolean, Promise<Compile>>();
const validators = new Map<string, Validator>();

async function loadCompiler(isOldDraft: boolean): Promise<Compile> {
  const Ajv = isOldDraft ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  const ajv = new Ajv(OPTIONS);
  (await import('ajv-formats')).default.default(ajv);
  return ({ $schema: _draft, ...schema }) => {
    const validate = ajv.compile({ ...schema, $async: false });
    return (value, whole = 'The output') =>
      validate(value) ? [] : (validate.errors ?? []).map((error) => describeError(error, whole));
  };
}

/** Takes draft 2020-12, or draft 7 when `$schema` names it. Throws if the schema is not valid. */
export async function compileOutputSchema(schema: JsonObject): Promise<Validator> {
  const isOldDraft = /draft-0\d/.test(String(schema.$schema));
  const compiler = compilers.get(isOldDraft) ?? loadCompiler(isOldDraft);
  compilers.set(isOldDraft, compiler);
  const key = JSON.stringify(schema);
  const validator = validators.get(key) ?? (await compiler)(schema);
  validators.set(key, validator);
  return validator;
}

/** The first fault in the message of a schema that did not compile. `name` is what to call that schema. */
export function describeSchemaFault(message: string, name: string): string {
  const [first = ''] = message.replace(/^(strict mode|schema is invalid): /, '').split(/, data|:?\n/);
  return first.replace(/^data/, name);
}

function describeError({ instancePath, message, params }: ErrorObject, whole: string): string {
  const detail = params.additionalProperty ?? params.allowedValues;
  return `${instancePath || whole} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}.`;
}
