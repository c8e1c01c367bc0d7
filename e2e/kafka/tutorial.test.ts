/** Follows docs/tutorial.md in two terminals, and compares what they print with what it shows. */
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { findMonitoringTools } from '../kubernetes/monitoring.ts';
import { Child, reservePorts, ROOT, scratchDirectory } from '../src/index.ts';
import { killAtExit } from '../src/reaper.ts';

/** The proxy's port comes last, because its 16 broker ports follow it. */
const PORTS = ['29092', '9464', '8080', '19090', '19093', '19099', '9192'];
const BROKER_PORTS = 16;

interface Step {
  commands: string;
  shown: string;
}

/** The page, changed only so that it can run beside other tests and with either Alertmanager. */
async function localTutorial(alertmanager: string): Promise<string> {
  const firstPort = await reservePorts(PORTS.length + BROKER_PORTS);
  const anyPort = new RegExp(`\\b(${PORTS.join('|')})\\b`, 'g');
  return (
    readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8')
      .replace(/kafka-gatekeeper audit\b/g, '$& --url http://127.0.0.1:8080')
      .replace(anyPort, (port) => `${firstPort + PORTS.indexOf(port)}`)
      .replace(/^prometheus-alertmanager/m, alertmanager)
      // Without -o, make would rebuild the dist/ that other tests are running.
      .replace('make -s env', 'make -s -o build env')
  );
}

/** Each `sh` block is a step. The `text` block after it, if there is one, is its whole output. */
function stepsOf(page: string): Step[] {
  const steps: Step[] = [];
  for (const [, language, body] of page.matchAll(/^```(\w*)\n(.*?)^```/gms)) {
    if (language === 'sh') steps.push({ commands: body, shown: '' });
    else steps.at(-1)!.shown += body;
  }
  return steps;
}

/** Spaces at the end of a line and blank lines around the output are invisible to a reader. */
function visibleLines(output: string): string[] {
  return output.replace(/ +$/gm, '').trim().split('\n');
}

/** In a line that the page shows, an ellipsis stands for any text. */
function lineMatcher(shown: string) {
  if (!shown.includes('…')) return shown;
  const fixedParts = shown.split('…').map((part) => RegExp.escape(part));
  return expect.stringMatching(`^${fixedParts.join('.+')}$`);
}

function expectOutput({ commands, shown }: Step, printed: string[]) {
  expect(visibleLines(printed.join('\n')), commands).toEqual(visibleLines(shown).map(lineMatcher));
}

/** A shell in the root of the repository. Its background jobs end with the test. */
function openTerminal(directory: string): Child {
  // An outer make would otherwise have the tutorial's make print each directory that it enters.
  const env = { TMPDIR: directory, MAKEFLAGS: undefined, MAKELEVEL: undefined };
  const terminal = new Child('bash', [], { name: 'the terminal', cwd: ROOT, env });
  const processGroup = -terminal.process.pid!;
  const spare = killAtExit(processGroup);
  onTestFinished(async () => {
    process.kill(processGroup, 'SIGKILL');
    spare();
    await terminal.exited;
  });
  terminal.process.stdin.write('exec 2>&1\n');
  return terminal;
}

/** Runs the commands to their end, and returns the lines that they printed. */
async function paste(terminal: Child, directory: string, commands: string): Promise<string[]> {
  const script = join(directory, 'step.sh');
  writeFileSync(script, commands);
  terminal.process.stdin.write(`source '${script}' </dev/null; printf '\\nEND OF STEP\\n'\n`);
  await terminal.waitForLine(/^END OF STEP$/).catch((cause) => {
    throw new Error(`These commands did not end:\n${commands}`, { cause });
  });
  return terminal.lines.splice(0).slice(0, -1);
}

function printLogs(directory: string) {
  for (const log of globSync(join(directory, '*/*.log'))) {
    const lastLines = readFileSync(log, 'utf8').split('\n').slice(-20);
    console.error(`${log}:\n${lastLines.join('\n')}`);
  }
}

test('the tutorial prints what it shows', { timeout: 600_000 }, async ({ skip }) => {
  const tools = findMonitoringTools();
  skip(!tools, 'Prometheus and Alertmanager are not on PATH');
  const [startKafka, ...steps] = stepsOf(await localTutorial(tools!.alertmanager));
  const directory = scratchDirectory('tutorial');
  onTestFailed(() => printLogs(directory));

  const first = openTerminal(directory);
  first.process.stdin.write(startKafka.commands);
  await first.waitForLine(/^Ctrl-C stops it/);
  // On its first run, make reports what it installs before it prints the two lines that are shown.
  expectOutput(startKafka, first.lines.slice(-2));

  const second = openTerminal(directory);
  for (const step of steps) expectOutput(step, await paste(second, directory, step.commands));
});
