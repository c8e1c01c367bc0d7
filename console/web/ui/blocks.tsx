/** The layout components that pages are built from. */
import { Fragment, useId, type ReactNode } from 'react';
import { Link } from 'react-router';
import {
  IconAlertOctagon,
  IconAlertTriangle,
  IconCircleCheck,
  IconInbox,
  IconInfoCircle,
} from './icons.ts';
import type { Tone } from './indicators.tsx';
import { urlWithParameters, useParameter } from './location.ts';

export const TONE_ICONS = {
  neutral: IconInbox,
  info: IconInfoCircle,
  good: IconCircleCheck,
  warn: IconAlertTriangle,
  bad: IconAlertOctagon,
};

interface Titled {
  title: string;
  children?: ReactNode;
}

interface PageProps extends Titled {
  parent?: [label: string, path: string];
  about?: ReactNode;
  actions?: ReactNode;
}

export function Page({ title, parent, about, actions, children }: PageProps): ReactNode {
  return (
    <div className="stack">
      <title>{`${title} · Kafka Gatekeeper`}</title>
      <div className="page-head">
        <div>
          {parent && (
            <Link className="parent" to={parent[1]}>
              {parent[0]} /
            </Link>
          )}
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        <div className="row">{actions}</div>
      </div>
      {children}
    </div>
  );
}

export function Card({
  title,
  note,
  tools,
  children,
}: Titled & { note?: ReactNode; tools?: ReactNode }): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head">
        <h2>
          <span id={id}>{title}</span> {note !== undefined && <span className="muted">{note}</span>}
        </h2>
        <div className="row">{tools}</div>
      </div>
      {children}
    </section>
  );
}

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <dl className="stats">{children}</dl>;
}

interface StatProps {
  label: string;
  value: ReactNode;
  note?: ReactNode;
  tone?: Tone | false;
}

export function Stat({ label, value, note, tone }: StatProps): ReactNode {
  return (
    <div className="card" data-tone={tone || undefined}>
      <dt>{label}</dt>
      <dd className="value">{value}</dd>
      {note && <dd className="muted">{note}</dd>}
    </div>
  );
}

export function Notice({ tone, title, children }: Titled & { tone: Tone }): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon size={19} aria-hidden />
      <div>
        <strong>{title}</strong> {children}
      </div>
    </div>
  );
}

export function Empty({
  tone = 'neutral',
  icon: Icon = TONE_ICONS[tone],
  title,
  children,
  more,
}: Titled & { tone?: Tone; icon?: typeof IconInbox; more?: ReactNode }): ReactNode {
  return (
    <div className="empty" data-tone={tone}>
      <span>
        <Icon size={24} aria-hidden />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {more}
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts card-body">
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** Each tab is a link that sets the URL's parameter `tab` to the tab's key. */
export function Tabs({
  tabs,
}: {
  tabs: Record<string, [label: string, content: ReactNode]>;
}): ReactNode {
  const keys = Object.keys(tabs);
  const wanted = useParameter('tab');
  const current = keys.find((key) => key === wanted) ?? keys[0]!;
  return (
    <>
      <nav className="tabs" aria-label="Views">
        {keys.map((key) => (
          <Link
            key={key}
            to={urlWithParameters({ tab: key })}
            replace
            aria-current={key === current ? 'page' : undefined}
          >
            {tabs[key]![0]}
          </Link>
        ))}
      </nav>
      <Fragment key={current}>{tabs[current]![1]}</Fragment>
    </>
  );
}
