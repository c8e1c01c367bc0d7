import { basename } from 'node:path';
import { KafkaClient } from '@kafka-gatekeeper/kafka';
import { SchemaRegistry } from '@kafka-gatekeeper/serde';
import { Command } from 'commander';
import { addFileOptions, type FileFlags } from '../file-options.ts';
import { showProgress } from '../progress-bar.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';
import { addSourceOptions, chosenTopic, openSource, type SourceFlags } from '../source-options.ts';

type SuggestFlags = SourceFlags & FileFlags & RegistryFlags;

const CLIENT_ID = 'kafka-gatekeeper-suggest';

/** `exports/billing.costs.jsonl.gz` stands for the topic `billing.costs`. */
function topicOfFile(file: string): string {
  const stem = basename(file).replace(/(\.[a-z\d]+)?(\.gz)?$/i, '');
  return file === '-' || stem === '' ? 'records' : stem.replace(/[^\w.-]+/g, '-');
}

async function suggest(file: string | undefined, flags: SuggestFlags): Promise<void> {
  const { openRecent, suggestRule } = await import('@kafka-gatekeeper/jobs/suggest');
  using cleanUps = new DisposableStack();
  const settings = registrySettings(flags);
  const registry = settings && cleanUps.adopt(new SchemaRegistry(settings), (it) => it.close());
  const choice = chosenTopic(file, flags, CLIENT_ID);
  const kafka = choice && cleanUps.adopt(new KafkaClient(choice.upstream), (it) => it.close());
  const recent = kafka && (await openRecent(kafka, choice.selection));
  const source = recent ?? cleanUps.use(await openSource(file, flags, CLIENT_ID)).source;
  cleanUps.defer(() => {
    for (const warning of recent?.warnings() ?? []) console.error(`warning: ${warning}`);
  });
  const topic = flags.topic ?? topicOfFile(file!);

  using bar = showProgress(source);
  const { yaml, summary } = await suggestRule(source, { topic, registry });
  bar.clear();
  process.stdout.write(yaml);
  for (const line of summary) console.error(line);
  if (flags.topic === undefined)
    console.error(`The rule's topic is ${topic}. Set it with --topic.`);
}

export function suggestCommand(): Command {
  const command = new Command('suggest')
    .description("Print a rule that is learned from a file's or a topic's records")
    .argument('[file]', 'a file of records, or - for standard input')
    .option('--topic <name>', "the rule's topic, and with --upstream the topic to read")
    .addHelpText(
      'after',
      '\nFrom a topic it reads the newest records of every partition: 10,000 in all, or --limit.' +
        '\nExits 0 with a rule, even if it set some records aside, and 2 if it could make none.',
    );
  return addRegistryOptions(addSourceOptions(addFileOptions(command))).action(suggest);
}
