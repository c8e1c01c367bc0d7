/** The declarations of all JSON routes, as one type. The web app's client is typed from it. */
import type * as access from './access/routes.ts';
import type * as audit from './audit/routes.ts';
import type * as clusterAdmin from './cluster/admin-routes.ts';
import type * as moves from './cluster/moves/routes.ts';
import type * as cluster from './cluster/routes.ts';
import type { getOpenApiDocument } from './http/openapi-route.ts';
import type * as letters from './letters/routes.ts';
import type * as monitors from './monitors/routes.ts';
import type * as quality from './quality/routes.ts';
import type * as records from './records/routes.ts';
import type * as report from './report/routes.ts';
import type * as rewind from './rewind/routes.ts';
import type * as rules from './rules/routes.ts';
import type * as trials from './trials/routes.ts';

type RoutesOf<Module> = Module[keyof Module];

export type ConsoleRoute =
  | RoutesOf<typeof access>
  | RoutesOf<typeof audit>
  | RoutesOf<typeof cluster>
  | RoutesOf<typeof clusterAdmin>
  | RoutesOf<typeof letters>
  | RoutesOf<typeof monitors>
  | RoutesOf<typeof moves>
  | RoutesOf<typeof quality>
  | RoutesOf<typeof records>
  | RoutesOf<typeof report>
  | RoutesOf<typeof rewind>
  | RoutesOf<typeof rules>
  | RoutesOf<typeof trials>
  | typeof getOpenApiDocument;
