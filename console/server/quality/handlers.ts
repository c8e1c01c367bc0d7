import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';
import * as routes from './routes.ts';

export function addQualityHandlers(router: Router, { quality }: ClusterContext): void {
  router.api(routes.getQuality, (context) =>
    context.json(quality.report(context.req.valid('query')), 200),
  );

  router.api(routes.listViolations, (context) => {
    const violations = quality.violations(context.req.valid('query'), context.get('recordAccess'));
    return context.json(violations, 200);
  });
}
