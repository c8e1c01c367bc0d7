import { Command } from 'commander';
import { topicPrefixOption } from '../topic-prefix-option.ts';
import { addUpstreamOptions, connectionOptions, type UpstreamFlags } from '../upstream-options.ts';

interface ReleaseFlags extends UpstreamFlags {
  topic: string;
  topicPrefix: string;
  all?: boolean;
}

export function releaseCommand(): Command {
  const command = new Command('release')
    .description('End withholding on a topic that no rule quarantines any more')
    .requiredOption('--topic <name>', 'the topic whose marked records consumers may get')
    .option('--all', 'also the records that were replayed or discarded')
    .addOption(topicPrefixOption());
  return addUpstreamOptions(command).action(async (flags: ReleaseFlags) => {
    const upstream = connectionOptions(flags, 'kafka-gatekeeper-release');
    const { release } = await import('@kafka-gatekeeper/jobs/release');
    const released = await release({ ...flags, upstream });
    if (released === undefined) return console.log(`${flags.topic} was released before.`);
    console.log(
      `Released ${flags.topic}. A consumer that has not passed its marked records now gets them. 'replay --include-delivered' can still send them to the others.`,
    );
    if (released.kept > 0)
      console.log(`Still withheld, since they were replayed or discarded: ${released.kept}.`);
  });
}
