import { Command, InvalidArgumentError, Option } from 'commander';
import type { RuleOptions } from '@kafka-gatekeeper/jobs/import';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';

const FORMATS = { avro: 'Avro', protobuf: 'Protobuf', json: 'JSON Schema' } as const;

interface ImportFlags extends RuleOptions, RegistryFlags {
  subject?: string;
  format?: keyof typeof FORMATS;
  unframed?: boolean;
}

function addTopic(topic: string, topics: string[] = []): string[] {
  return [...topics, topic];
}

/** `check` takes any name, but `kubectl apply` does not. */
function kubernetesName(name: string): string {
  if (/^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(name)) return name;
  throw new InvalidArgumentError('Use lower-case letters and digits, with "-" between them.');
}

function dottedKubernetesName(name: string): string {
  return name.split('.').map(kubernetesName).join('.');
}

async function readSource(file: string | undefined, flags: ImportFlags) {
  const { fromFile, fromSubject } = await import('@kafka-gatekeeper/jobs/import');
  if (file !== undefined && flags.subject === undefined) {
    return fromFile(file, { ...flags, format: flags.format && FORMATS[flags.format] });
  }
  if (file !== undefined || flags.subject === undefined) {
    throw new Error('give either a file or --subject');
  }
  const registry = registrySettings(flags);
  if (registry === undefined) throw new Error('--subject needs --schema-registry');
  return fromSubject(flags.subject, registry);
}

export function importCommand(): Command {
  const command = new Command('import')
    .description('Print the rule for an Avro, Protobuf or JSON schema')
    .argument('[file]', 'a schema; the files that it refers to are looked for beside it')
    .option('--subject <name>', 'take the latest version of this subject in place of a file')
    .option(
      '--topic <name>',
      "the rule's topic; may be repeated (default: from the subject's or the file's name)",
      addTopic,
    )
    .option('--name <name>', "the rule's name (default: from its topic)", dottedKubernetesName)
    .option('--namespace <name>', "the rule's namespace", kubernetesName)
    .option('--owner <path>', "the field that names a record's owner")
    .option('--message <name>', 'the full name of a Protobuf message (default: the first)')
    .addOption(
      new Option('--format <format>', "the file's format (default: from its text)")
        .choices(Object.keys(FORMATS))
        .conflicts('subject'),
    )
    .addOption(
      new Option('--unframed', 'put the schema in the rule, for records that name none').conflicts(
        'subject',
      ),
    );
  return addRegistryOptions(command).action(
    async (file: string | undefined, flags: ImportFlags) => {
      const { importRule } = await import('@kafka-gatekeeper/jobs/import');
      const { yaml, summary } = importRule(await readSource(file, flags), flags);
      process.stdout.write(yaml);
      for (const line of summary) console.error(line);
    },
  );
}
