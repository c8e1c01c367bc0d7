import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { chartValues } from './values.ts';

/** The file that the chart mounts into the operator. */
const operatorConfig = z.object({
  formatVersion: z.literal(1),
  /** The prefix of every object's name. */
  name: z.string(),
  namespace: z.string(),
  release: z.string(),
  image: z.string(),
  /** The addresses of nodes and pods that are not private, as far as Helm could see them. */
  clusterRanges: z.array(z.string()),
  values: chartValues,
});

export type Config = z.infer<typeof operatorConfig>;

export async function loadConfig(path: string): Promise<Config> {
  let document: unknown;
  try {
    document = JSON.parse(await readFile(path, 'utf8'));
  } catch (cause) {
    throw new Error(
      `cannot read the operator's configuration: ${(cause as Error).message}. The Helm chart writes ${path} and starts this command; see docs/install.md.`,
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
