/**
 * A stand-in for a kubelet. It does the two things that the operator needs: it gives pods an
 * address, and mounts the rule ConfigMaps.
 */
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDirectory } from '../src/index.ts';
import type { ControlPlane } from './control-plane.ts';

/** The name of the release, and of its namespace. */
export const RELEASE = 'kafka-gatekeeper';

export interface PodPlan {
  namespace: string;
  name: string;
  component: 'proxy' | 'auditor' | 'sidecar';
  /** The port on which the real process that this Pod object represents serves /status. */
  port: number;
}

export const podPath = ({ namespace, name }: PodPlan): string =>
  `/api/v1/namespaces/${namespace}/pods/${name}`;

export class Kubelet {
  readonly rulesPath = scratchDirectory('rules');
  readonly #plane: ControlPlane;
  #mounted: Record<string, string> = {};
  #version = 0;

  constructor(plane: ControlPlane) {
    this.#plane = plane;
  }

  async runPod(pod: PodPlan): Promise<void> {
    const { name, component, port } = pod;
    const labels = {
      'app.kubernetes.io/name': 'kafka-gatekeeper',
      'app.kubernetes.io/instance': RELEASE,
      'kafka-gatekeeper.io/gateway': 'default',
      'kafka-gatekeeper.io/component': component,
    };
    const ports = [{ name: 'gatekeeper-http', containerPort: port }];
    const own = { name: 'kafka-gatekeeper', image: 'none', ports };
    const spec =
      component === 'sidecar'
        ? { initContainers: [own], containers: [{ name: 'application', image: 'none' }] }
        : { containers: [own] };
    const metadata = { name, labels };
    await this.#plane.apply(podPath(pod), { apiVersion: 'v1', kind: 'Pod', metadata, spec });
    const conditions = [{ type: 'Ready', status: 'True' }];
    const status = { phase: 'Running', podIP: '127.0.0.1', conditions };
    await this.#plane.merge(`${podPath(pod)}/status`, { status });
  }

  /** Swaps the directory's contents in one step, as a projected volume does. Returns the files. */
  async mountRules(): Promise<string[]> {
    const { items } = await this.#plane.get<{ items: { data: object }[] }>(
      `/api/v1/namespaces/${RELEASE}/configmaps?labelSelector=kafka-gatekeeper.io/component=rules`,
    );
    const files = Object.assign({}, ...items.map(({ data }) => data)) as Record<string, string>;
    if (JSON.stringify(files) !== JSON.stringify(this.#mounted)) {
      const at = (...names: string[]): string => join(this.rulesPath, ...names);
      const next = `..${++this.#version}`;
      mkdirSync(at(next));
      for (const [name, text] of Object.entries(files)) writeFileSync(at(next, name), text);
      symlinkSync(next, at('..data_tmp'));
      renameSync(at('..data_tmp'), at('..data'));
      for (const name of Object.keys(files)) {
        if (!(name in this.#mounted)) symlinkSync(join('..data', name), at(name));
      }
      rmSync(at(`..${this.#version - 1}`), { recursive: true, force: true });
      this.#mounted = files;
    }
    return Object.keys(files);
  }
}
