/** What a dead proxy or a frozen broker leaves in doubt, and above all what it does not. */
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { sharedBootstrap, startKafka, uniqueName } from '../../src/index.ts';
import { each, openScene } from './scene.ts';
import { AuditStack, quickPolicy } from './stack.ts';

/** Just over the 30 seconds after which a proxy gives up on a request, and sends it again. */
const FREEZE_MS = 32_000;

describe.concurrent('doubt stays small', { timeout: 400_000 }, () => {
  test('a dead sidecar clouds only what it served, and excuses no later skip', async () => {
    const base = uniqueName('sidecars');
    await using stack = new AuditStack(sharedBootstrap(), [
      quickPolicy('all', { topics: [`${base}*`] }),
    ]);
    const [auditor, survivor, doomed] = await Promise.all([
      stack.auditor(),
      stack.proxy(),
      stack.proxy(),
    ]);
    const gateway = { stack, auditor, bootstrap: survivor.bootstrap };
    await using served = await openScene(gateway, `${base}-served`);
    await using other = await openScene(gateway, `${base}-other`);
    const scenes = [served, other];
    const victim = served.group('java', 'victim', { bootstrap: doomed.bootstrap });
    const neighbour = served.group('java', 'neighbour');
    const seeker = other.group('java', 'seeker');
    await each(scenes, (scene) => scene.produce(137));
    await each([victim, neighbour], (group) => group.follow());
    await Promise.all([victim.catchUp(), neighbour.catchUp(), seeker.readAll()]);
    await each(scenes, (scene) => scene.expectAudited());

    await each(scenes, (scene) => scene.produce(463));
    await doomed.kill();
    seeker.passOver({ begin: 137, end: 411, name: 'skipped seek' });
    await seeker.readAll({ startAt: [{ topic: other.topic, partition: 0, offset: 411 }] });
    stack.own(await doomed.replacement());
    victim.truth.excuses.push({ begin: 137, end: 600, reasons: ['blind-window'] });
    await each([victim, neighbour], (group) => group.catchUp());
    await each(scenes, (scene) => scene.expectAudited());

    // The doubt reaches as far as the log does when the write-off is final. Reading on is proved.
    await served.produce(50);
    await each([victim, neighbour], (group) => group.catchUp());
    await served.expectAudited();

    // Both skip to the end of the log, so no later fetch shows where they went on.
    await each([victim, neighbour], (group) => group.stop());
    await served.produce(50);
    await neighbour.reset(700);
    victim.passOver({ begin: 650, end: 700, name: 'skipped seek' });
    await victim.follow({ startAt: [{ topic: served.topic, partition: 0, offset: 700 }] });
    await served.expectAudited();
  });

  test('a report that a frozen broker makes late is not lost', async ({ onTestFinished }) => {
    const cluster = await startKafka();
    onTestFinished(() => cluster.stop());
    await using stack = new AuditStack(cluster.bootstrap, [
      quickPolicy('all', { topics: ['frozen*'] }),
    ]);
    const [auditor, proxy] = await Promise.all([stack.auditor(), stack.proxy({ brokerIds: [1] })]);
    await using scene = await openScene({ stack, auditor, bootstrap: proxy.bootstrap }, 'frozen');
    const groups = [scene.group('java', 'steady'), scene.group('librdkafka', 'steady')];
    const members = await each(groups, (group) => group.follow());
    const seeker = scene.group('java', 'seeker');
    await scene.produceUntil('both to read', () => members.every(({ handed }) => handed > 0));
    await seeker.readAll();

    const begin = scene.end;
    await scene.produce(1000);
    const broker = cluster.broker(1).child!.process;
    broker.kill('SIGSTOP');
    await sleep(FREEZE_MS);
    broker.kill('SIGCONT');
    await scene.produce(1000);
    seeker.passOver({ begin, end: 1500, name: 'skipped seek' });
    await seeker.follow({ startAt: [{ topic: scene.topic, partition: 0, offset: 1500 }] });
    await each(scene.groups, (group) => group.catchUp());
    await scene.expectAudited();
    expect(await auditor.partitions(scene.topic)).toMatchObject([{ blindBelow: 0 }]);
    expect((await proxy.metrics()).sum('audit_reports_dropped_total')).toBe(0);
  });
});
