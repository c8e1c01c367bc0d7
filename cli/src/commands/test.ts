import { Command } from 'commander';
import type { TestOptions } from '@kafka-gatekeeper/jobs/rule-tests';
import { outputOption } from '../output-option.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';

export function testCommand(): Command {
  const command = new Command('test')
    .description('Run rule tests: records with the verdicts that they should get')
    .argument('<path>', 'a test file, or a directory that holds some')
    .addOption(outputOption('junit'))
    .option('--junit <file>', 'also write the results to this file, as JUnit XML')
    .addHelpText(
      'after',
      '\nExits 0 when all tests pass, and 1 when one fails.' +
        '\nExits 2 on bad rules, a bad test file, a test that cannot be run, or when there is no test.',
    );
  return addRegistryOptions(command).action(
    async (path: string, flags: TestOptions & RegistryFlags) => {
      const { runTestCommand } = await import('@kafka-gatekeeper/jobs/rule-tests');
      process.exitCode = await runTestCommand(path, {
        ...flags,
        registry: registrySettings(flags),
      });
    },
  );
}
