/** Words a failed keyword. The words come from the schema, and never from the record. */
import type { ErrorObject } from 'ajv';
import type { TypeName } from './subschema.ts';

/** A keyword that a value breaks, and what it asks, as in "must be at least 0". */
export interface Broken {
  readonly keyword: string;
  readonly problem: string;
}

/** An error of Ajv's may have a cause, which is the fault that one of our hooks found. */
export type Fault = Broken | ErrorObject;

const MAX_STEPS_SHOWN = 16;
const MAX_TEXT_SHOWN = 64;
const PLAIN_NAME = /^[\p{L}\p{N}_$@-]+$/u;
/** In a schema's path, these keywords are followed by a name, a pattern or an index. */
const TAKE_AN_ARGUMENT = new Set(['properties', 'patternProperties', 'prefixItems', 'allOf']);

const TYPES: Record<TypeName, string> = {
  null: 'null',
  boolean: 'a boolean',
  integer: 'an integer',
  number: 'a number',
  string: 'a string',
  array: 'an array',
  object: 'an object',
};

export function shorten(text: string): string {
  return text.length > MAX_TEXT_SHOWN ? `${text.slice(0, MAX_TEXT_SHOWN).toWellFormed()}…` : text;
}

export function counted(count: number, one: string, several = `${one}s`): string {
  return `${count} ${count === 1 ? one : several}`;
}

function nameStep(name: string): string {
  const shown = shorten(name);
  return PLAIN_NAME.test(shown) ? `.${shown}` : `[${JSON.stringify(shown)}]`;
}

/** A key is shown only if the schema's path reached it through `properties`, and so declares it. */
function stepsOf({ instancePath, schemaPath }: ErrorObject): string[] {
  const keys = instancePath.split('/').slice(1);
  const keywords = schemaPath.split('/');
  const steps: string[] = [];
  for (let index = 0; index < keywords.length && steps.length < keys.length; index++) {
    const keyword = keywords[index]!;
    const key = keys[steps.length]!;
    if (keyword === 'properties')
      steps.push(nameStep(key.replaceAll('~1', '/').replaceAll('~0', '~')));
    if (keyword === 'items' || keyword === 'prefixItems') steps.push(`[${key}]`);
    if (keyword === 'additionalProperties' || keyword === 'patternProperties') steps.push('.*');
    if (TAKE_AN_ARGUMENT.has(keyword)) index++;
  }
  return steps;
}

function problemOf({ keyword, params }: ErrorObject): string {
  const limit = Number(params.limit);
  switch (keyword) {
    case 'type':
      return `must be ${[params.type as TypeName[]]
        .flat()
        .map((type) => TYPES[type])
        .join(' or ')}`;
    case 'required':
      return 'is missing';
    case 'additionalProperties':
      return 'has a property that the schema does not declare';
    case 'propertyNames':
      return 'has a property whose name is not allowed';
    case 'minProperties':
      return `must have at least ${counted(limit, 'property', 'properties')}`;
    case 'maxProperties':
      return `must have at most ${counted(limit, 'property', 'properties')}`;
    case 'minItems':
      return `must have at least ${counted(limit, 'item')}`;
    case 'maxItems':
    case 'items':
      return `must have at most ${counted(limit, 'item')}`;
    case 'contains':
      return 'does not have the right number of matching items';
    case 'anyOf':
    case 'oneOf':
      return params.passingSchemas ? 'fits several alternatives' : 'fits none of the alternatives';
    case 'not':
      return 'fits a schema that it must not fit';
    default:
      return 'is not allowed';
  }
}

/** Gives a clause such as "items[2].price must be a number (type)". */
export function describeFault(outermost: Fault): string {
  const steps: string[] = [];
  let fault = outermost;
  while (!('problem' in fault)) {
    steps.push(...stepsOf(fault));
    if (fault.keyword === 'required') steps.push(nameStep(fault.params.missingProperty as string));
    const cause = fault.params.cause as Fault | undefined;
    fault = cause ?? { keyword: fault.keyword, problem: problemOf(fault) };
  }
  if (steps.length > MAX_STEPS_SHOWN) steps.splice(1, steps.length - MAX_STEPS_SHOWN, '.…');
  const place = steps.join('').replace(/^\./, '') || 'it';
  return `${place} ${fault.problem} (${fault.keyword})`;
}
