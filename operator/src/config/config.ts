import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { chartValues } from './values.ts';

/**
 * The configuration file that the Helm chart writes to a ConfigMap and mounts into the operator.
 */
const operatorConfig = z.object({
  formatVersion: z.literal(1),
  /** The prefix of the name of every Kubernetes object in the Helm release. */
  name: z.string(),
  namespace: z.string(),
  release: z.string(),
  image: z.string(),
  /**
   * The CIDR ranges of nodes and pods that lie outside the private IP ranges, as Helm found them at
   * install or upgrade. Proxies accept these as well as the private ranges.
   */
  clusterRanges: z.array(z.string()),
  values: chartValues,
});

export type OperatorConfig = z.infer<typeof operatorConfig>;

export async function loadConfig(path: string): Promise<OperatorConfig> {
  let document: unknown;
  try {
    document = JSON.parse(await readFile(path, 'utf8'));
  } catch (cause) {
    throw new Error(
      `cannot read the operator's configuration: ${(cause as Error).message}. The Helm chart writes ${path} and starts this command; see docs/how-to/install.md.`,
      { cause },
    );
  }
  const parsed = operatorConfig.safeParse(document);
  if (!parsed.success) {
    throw new Error(
      `${path} does not fit this image. Are the chart and the image of one version?\n${z.prettifyError(parsed.error)}`,
    );
  }
  return parsed.data;
}
