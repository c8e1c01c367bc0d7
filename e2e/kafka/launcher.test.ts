import { expect, onTestFinished, test } from 'vitest';
import { Child, isPortFree, kafkaJs, reservePorts, ROOT, run, runJava } from '../src/index.ts';

const makeKafka = (...variables) => ['-s', '-C', ROOT, 'kafka', ...variables];

test('make kafka serves clients, creates topics on first use, and dies with its launcher', async () => {
  const port = await reservePorts();
  const bootstrap = `127.0.0.1:${port}`;
  const make = new Child('make', makeKafka('BROKERS=1', `PORT=${port}`));
  onTestFinished(() => void make.stop());
  await make.waitForLine(/is ready on/);

  const producer = kafkaJs(bootstrap).producer();
  await producer.connect();
  await producer.send({ topic: 'first', messages: [{ value: 'from kafkajs' }] });
  await producer.disconnect();
  const args = ['--bootstrap-server', bootstrap, '--topic', 'first'];
  await runJava({ main: 'org.apache.kafka.tools.ConsoleProducer', args }, { input: 'from Java\n' });
  const { stdout } = await runJava({
    main: 'org.apache.kafka.tools.consumer.ConsoleConsumer',
    args: [...args, '--from-beginning', '--max-messages', '2'],
  });
  expect(stdout).toBe('from kafkajs\nfrom Java\n');

  process.kill(-make.process.pid!, 'SIGKILL');
  await expect.poll(() => isPortFree(port)).toBe(true);
});

test('make kafka names a variable that makes no sense', async () => {
  const { code, stderr } = await run('make', makeKafka('BROKERS=three'), { mayFail: true });
  expect(code).not.toBe(0);
  expect(stderr).toContain('BROKERS must be a whole number from 1 to 16, not "three"');
});
