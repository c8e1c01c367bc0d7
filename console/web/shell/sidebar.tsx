import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { use, type ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { queryClient, send, routeUrl } from '../api/client.ts';
import { SessionContext } from '../api/session.ts';
import * as icons from '../ui/icons.ts';
import { withQuery } from '../ui/url.ts';

type Entry = [label: string, path: string, icon: typeof icons.IconFlag];

const SECTIONS: Record<string, Entry[]> = {
  '': [['Overview', '/', icons.IconLayoutDashboard]],
  Data: [
    ['Data quality', '/quality', icons.IconChartBar],
    ['Monitors', '/monitors', icons.IconActivityHeartbeat],
    ['Rules', '/rules', icons.IconBook2],
    ['Playground', '/playground', icons.IconFlask],
    ['Records', '/records', icons.IconSearch],
    ['Dead letters', '/dead-letters', icons.IconInbox],
  ],
  Delivery: [
    ['Audit', '/audit', icons.IconShieldCheck],
    ['Findings', '/audit/findings', icons.IconFlag],
    ['Report', '/audit/report', icons.IconReport],
  ],
  Cluster: [
    ['Brokers', '/brokers', icons.IconServer2],
    ['Topics', '/topics', icons.IconStack2],
    ['Consumer groups', '/groups', icons.IconUsersGroup],
    ['Moves', '/moves', icons.IconArrowsExchange],
    ['Change log', '/changes', icons.IconHistory],
  ],
};

const look = { size: 17, stroke: 1.8, 'aria-hidden': true };

async function signOut(): Promise<void> {
  await send('POST /auth/logout').catch(({ message }: Error) => {
    notifications.show({
      title: 'The sign-out is not complete',
      message,
      color: 'red',
      autoClose: false,
    });
  });
  // The cache is cleared, so that the next person at this browser sees none of this user's data.
  sessionStorage.clear();
  await queryClient.resetQueries();
}

export function Sidebar(): ReactNode {
  const { pathname, search } = useLocation();
  const { user, loginMethods, grafanaUrl } = use(SessionContext);
  const { setColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === 'dark';
  const here = pathname.replace(/^\/owners/, '/quality');
  const current = Object.values(SECTIONS)
    .flat()
    .findLast(([, path]) => here === path || here.startsWith(`${path}/`));
  return (
    <div className="sidebar">
      <div className="brand">Kafka Gatekeeper</div>
      <nav aria-label="Main">
        {Object.entries(SECTIONS).map(([heading, entries]) => (
          <div key={heading}>
            {heading && <div className="nav-heading">{heading}</div>}
            {entries.map(([label, path, Icon]) => (
              <Link
                key={path}
                to={path}
                className="nav-link"
                aria-current={path === current?.[1] ? 'page' : undefined}
              >
                <Icon {...look} /> {label}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <div>
        {grafanaUrl && (
          <a className="nav-link" href={grafanaUrl}>
            <icons.IconChartHistogram {...look} /> Grafana
          </a>
        )}
        <a className="nav-link" href={routeUrl('/openapi.json')}>
          <icons.IconApi {...look} /> OpenAPI document
        </a>
        <button
          type="button"
          className="nav-link"
          onClick={() => setColorScheme(dark ? 'light' : 'dark')}
        >
          {dark ? <icons.IconSun {...look} /> : <icons.IconMoon {...look} />}
          {dark ? 'Light theme' : 'Dark theme'}
        </button>
        <div className="account">
          <p className="muted">{user ? `${user.name} · ${user.role}` : 'Read-only'}</p>
          {user && (
            <button type="button" className="nav-link" onClick={() => void signOut()}>
              <icons.IconLogout {...look} /> Sign out
            </button>
          )}
          {!user && loginMethods.length > 0 && (
            <Link className="nav-link" to={withQuery('/sign-in', { next: pathname + search })}>
              <icons.IconLogin2 {...look} /> Sign in
            </Link>
          )}
        </div>
      </div>
    </div>
  );
}
