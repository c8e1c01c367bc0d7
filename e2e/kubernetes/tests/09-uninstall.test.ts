import { expect, test } from 'vitest';
import { installation, LIST_FILES, NAMESPACES } from '../installation.ts';
import { applyAndWait, costSpec, get, kubectl, list, rule } from '../kubectl.ts';

const { release } = await installation();

test("uninstalling removes proxies, load balancer and webhook, and keeps the CRDs and users' rules", async () => {
  await applyAndWait(rule('team-a', 'kept', costSpec('kept')));
  // The tests of lists made this one, so it is not the chart's to remove.
  await kubectl(`delete configmap ${LIST_FILES} -n ${release.name} --ignore-not-found`);
  await release.uninstall();

  const namespaced = 'deployments,services,pdb,hpa,configmaps,secrets,leases';
  const left = async () => {
    const objects = [
      ...(await list(`${namespaced} -n ${release.name}`)),
      ...(await list(
        'mutatingwebhookconfigurations,clusterroles -l app.kubernetes.io/instance=kafka-gatekeeper',
      )),
      // A pod on a dead node can be marked for deletion, and no more.
      ...(await list(`pods -n ${release.name}`)).filter(
        ({ metadata }) => !metadata.deletionTimestamp,
      ),
    ];
    return objects.map(({ metadata }) => metadata.name);
  };
  await expect.poll(left, { interval: 1000 }).toEqual(['kube-root-ca.crt']);
  expect((await get<any>('gatekeeperrule kept -n team-a')).spec.topics).toEqual(['kept']);
  await kubectl(
    `delete namespace ${NAMESPACES.join(' ')} ${release.name} finops --wait=false --ignore-not-found`,
  );
});
