import { z } from 'zod';
import { definitionFiles } from '../../crds/scripts/definitions.ts';
import * as loadBalancer from '../src/config/load-balancer.ts';
import { chartValues } from '../src/config/values.ts';
import { dashboard } from './dashboard.ts';

const CHART = 'charts/kafka-gatekeeper';
const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The contents of each generated file, keyed by its path from the repository's root. */
export function generatedFiles(): Map<string, string> {
  return new Map([
    ...definitionFiles(),
    [`${CHART}/values.schema.json`, json(z.toJSONSchema(chartValues, { target: 'draft-7' }))],
    [
      `${CHART}/generated/load-balancer.json`,
      json({
        privateRanges: loadBalancer.PRIVATE_RANGES,
        internalAnnotations: loadBalancer.INTERNAL_ANNOTATIONS,
        publicAnnotations: loadBalancer.PUBLIC_ANNOTATIONS,
      }),
    ],
    [`${CHART}/generated/dashboard.json`, json(dashboard)],
  ]);
}
