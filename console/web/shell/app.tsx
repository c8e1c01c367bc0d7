import { useEffect, useRef, type ReactNode } from 'react';
import { Link, Route, Routes, useLocation } from 'react-router';
import { useApi } from '../api/client.ts';
import { SessionContext } from '../api/session.ts';
import { AuditPage } from '../audit/audit-page.tsx';
import { FindingPage } from '../audit/finding-page.tsx';
import { FindingsPage } from '../audit/findings-page.tsx';
import { TopicAuditPage } from '../audit/topic-audit-page.tsx';
import { BrokerPage } from '../cluster/broker-page.tsx';
import { BrokersPage } from '../cluster/brokers-page.tsx';
import { GroupPage, GroupsPage } from '../cluster/group-pages.tsx';
import { TopicPage } from '../cluster/topic-page.tsx';
import { TopicsPage } from '../cluster/topics-page.tsx';
import { LettersPage } from '../letters/letters-page.tsx';
import { MonitorsPage } from '../monitors/monitors-page.tsx';
import { SeriesPage } from '../monitors/series-page.tsx';
import { MovePage } from '../moves/move-page.tsx';
import { MovesPage } from '../moves/moves-page.tsx';
import { PlanPage } from '../moves/plan-page.tsx';
import { OverviewPage } from '../overview/overview-page.tsx';
import { OwnerPage } from '../quality/owner-page.tsx';
import { QualityPage } from '../quality/quality-page.tsx';
import { RecordsPage } from '../records/records-page.tsx';
import { TracePage } from '../records/trace-page.tsx';
import { ReportPage } from '../report/report-page.tsx';
import { PlaygroundPage } from '../rules/playground-page.tsx';
import { RulePage, RulesPage } from '../rules/rule-pages.tsx';
import { Empty, Page } from '../ui/blocks.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ChangesPage } from './changes-page.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignInPage } from './sign-in-page.tsx';

const PAGES: Record<string, () => ReactNode> = {
  '/': OverviewPage,
  '/quality': QualityPage,
  '/owners': QualityPage,
  '/owners/:owner': OwnerPage,
  '/monitors': MonitorsPage,
  '/monitors/series': SeriesPage,
  '/rules': RulesPage,
  '/rules/:name': RulePage,
  '/playground': PlaygroundPage,
  '/records': RecordsPage,
  '/records/:topic/:letterId': TracePage,
  '/records/:topic/:partition/:offset': TracePage,
  '/dead-letters': LettersPage,
  '/audit': AuditPage,
  '/audit/report': ReportPage,
  '/audit/topics/:name': TopicAuditPage,
  '/audit/findings': FindingsPage,
  '/audit/findings/:id': FindingPage,
  '/brokers': BrokersPage,
  '/brokers/:id': BrokerPage,
  '/topics': TopicsPage,
  '/topics/:name': TopicPage,
  '/groups': GroupsPage,
  '/groups/:name': GroupPage,
  '/moves': MovesPage,
  '/moves/new': PlanPage,
  '/moves/:id': MovePage,
  '/changes': ChangesPage,
  '*': () => (
    <Page title="Not found">
      <div className="card">
        <Empty title="There is no such page">
          Go to the <Link to="/">overview</Link>.
        </Empty>
      </div>
    </Page>
  ),
};

export function App(): ReactNode {
  const query = useApi('/session', { refreshMs: 30_000 });
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const firstPath = useRef<string | undefined>(pathname);
  // After a navigation, scroll and keyboard focus go to the top of the content, as after a page
  // load.
  useEffect(() => {
    if (pathname === firstPath.current) return;
    firstPath.current = undefined;
    main.current?.focus();
    scrollTo(0, 0);
  }, [pathname]);

  const session = query.data;
  if (!session) {
    return (
      query.error && (
        <main>
          <Page title="Kafka Gatekeeper">
            <Loaded query={query} what="The console">
              {() => null}
            </Loaded>
          </Page>
        </main>
      )
    );
  }
  if (pathname === '/sign-in' || (session.loginRequired && !session.user))
    return <SignInPage session={session} />;
  return (
    <SessionContext value={session}>
      <div className="shell">
        <header>
          <a className="skip" href="#content">
            Skip to content
          </a>
          <Sidebar />
        </header>
        <main id="content" ref={main} tabIndex={-1}>
          <Routes key={pathname}>
            {Object.entries(PAGES).map(([path, View]) => (
              <Route key={path} path={path} element={<View />} />
            ))}
          </Routes>
        </main>
      </div>
    </SessionContext>
  );
}
