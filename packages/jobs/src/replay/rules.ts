/** The rules and the registry by which letters are found, and their values read. */
import {
  compileSchema,
  loadRules,
  type RuleSet,
  type TopicValidator,
} from '@kafka-gatekeeper/rules';
import {
  EditError,
  findFraming,
  Malformed,
  openValue,
  SchemaRegistry,
} from '@kafka-gatekeeper/serde';
import type { EditableValue, RecordType, RegistrySettings } from '@kafka-gatekeeper/serde';
import type { Candidate } from './candidate.ts';
import { viewOf } from './triage.ts';

export interface RuleOptions {
  readonly rulesPath: string;
  readonly gateway?: string;
  readonly registry?: RegistrySettings;
}

export interface LoadedRules {
  readonly rules: RuleSet;
  readonly registry?: SchemaRegistry;
}

export async function withRules<T>(
  { rulesPath, gateway, registry: settings }: RuleOptions,
  work: (loaded: LoadedRules) => Promise<T>,
): Promise<T> {
  const registry = settings && new SchemaRegistry(settings);
  try {
    const rules = await loadRules(rulesPath, { gateway, decoding: { registry } });
    return await work({ rules, registry });
  } finally {
    registry?.close();
  }
}

const writtenTypes = new WeakMap<TopicValidator, RecordType | undefined>();

/** The schema that the topic's rules spell out for its values, if one does. */
function writtenType(validator: TopicValidator): RecordType | undefined {
  if (!writtenTypes.has(validator)) {
    const types = validator.rules.map(({ spec }) => compileSchema(spec.schema, 'schema', [])?.type);
    writtenTypes.set(validator, types.find(Boolean));
  }
  return writtenTypes.get(validator);
}

/** Returns the error if the letter's value cannot be read as JSON. */
export async function openLetterValue(
  letter: Candidate,
  { rules, registry }: LoadedRules,
): Promise<EditableValue | EditError> {
  const record = viewOf(letter);
  const validator = rules.forTopic(letter.original.topic);
  const type = validator && writtenType(validator);
  const framing = letter.value && !type ? findFraming(record, 'value') : undefined;
  const isFramed = framing !== undefined && !(framing instanceof Malformed);
  if (isFramed) await registry?.prepare([{ id: framing.id }], 'command')?.();
  try {
    return openValue(record, { type, registry });
  } catch (error) {
    if (!(error instanceof EditError)) throw error;
    const advice = isFramed && !registry ? '. It names a schema: pass --schema-registry' : '';
    return new EditError(`its value cannot be read: ${error.message}${advice}`);
  }
}
