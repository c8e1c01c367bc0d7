import type { ClusterContext } from '../cluster-context.ts';
import type { Router } from '../http/router.ts';

export function addRecordHandlers(_router: Router, _cluster: ClusterContext): void {}
