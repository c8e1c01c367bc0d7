/** Puts a misfit into words. */
import { FIELD_FORMATS } from '@kafka-gatekeeper/crds';
import type { Spelling } from '@kafka-gatekeeper/serde';
import { joinPath } from '../cel/path.ts';
import { didYouMean } from '../did-you-mean.ts';
import type { Misfit } from './misfits.ts';
import { canRead, typesIn } from './readable-types.ts';

const withArticle = (type: string): string => `${type === 'int' ? 'an' : 'a'} ${type}`;

function describeTypes({ shape, isJson }: Misfit): string {
  const types = typesIn(shape, isJson).map(withArticle).join(' or ');
  return shape.originalType === undefined ? types : `${types} (${shape.originalType})`;
}

/** Names the setting with which a declared field would take the schema's type. */
function settingAdvice({ field, shape, isJson }: Misfit): string {
  const declared = field.declared!;
  const fits = (change: Partial<Spelling>): boolean =>
    canRead({ ...declared, ...change }, shape, isJson);
  if (declared.type === 'timestamp' || declared.type === 'date') {
    const formats = FIELD_FORMATS[declared.type].filter((format) => fits({ formats: [format] }));
    return formats.length > 0 ? `. Give the field one of the formats ${formats.join(', ')}` : '';
  }
  if (fits({ fromString: true })) return '. To read it from the string, set fromString: true';
  const isBase64 = declared.type === 'decimal' && fits({ formats: ['base64'] });
  return isBase64 ? '. To read it from the bytes, set formats: [base64] and a scale' : '';
}

/** A name that the schema has, and that is close to the one that it lacks. */
export function suggestName({ kind, at, shape }: Misfit): string {
  return kind === 'absent' ? didYouMean(at.at(-1) as string, shape.fields?.keys() ?? []) : '';
}

function holderAdvice({ kind, shape }: Misfit, name: string): string {
  if (kind === 'notMap' && shape.types.includes('list')) {
    return `. For a field of each item, go through ${name}[]`;
  }
  if (!shape.types.includes('string')) return '';
  const type = kind === 'notMap' ? 'map' : 'list';
  return `. If the string holds JSON, declare it as a ${type} with fromString: true`;
}

function needOf({ kind, field }: Misfit): string {
  if (kind === 'notMap') return 'has no fields';
  if (kind === 'notList') return 'has no items';
  if (kind === 'notOwner') return 'cannot name an owner';
  return `cannot be read as ${withArticle(field.declared!.type)}`;
}

export function describeMisfit(misfit: Misfit, schemaName: string): string {
  const path = joinPath(misfit.at);
  const name = path === '' ? 'the value' : JSON.stringify(path);
  if (misfit.kind === 'absent') return `${schemaName} has no field ${name}${suggestName(misfit)}`;
  const problem = `in ${schemaName}, ${name} is ${describeTypes(misfit)}, which ${needOf(misfit)}`;
  if (misfit.kind === 'notOwner') return problem;
  const isDeclared = misfit.kind === 'notAsDeclared';
  return problem + (isDeclared ? settingAdvice(misfit) : holderAdvice(misfit, path));
}
