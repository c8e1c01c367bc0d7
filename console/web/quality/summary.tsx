import type { ReactNode } from 'react';
import type { QualityReport } from '../../server/quality/schemas.ts';
import type { ApiQuery } from '../api/client.ts';
import { Card, Empty, Notice, Stat, Stats } from '../ui/blocks.tsx';
import { formatClock, formatCount, formatDuration, formatShare, plural } from '../ui/format.ts';
import { IconPlugConnectedX } from '../ui/icons.ts';
import { Ago } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { coverageGaps, hasLiveProxy } from './coverage.ts';
import { WINDOWS } from './window.tsx';

export function Timeline({ report: { timeline, from } }: { report: QualityReport }): ReactNode {
  const peak = Math.max(0, ...timeline.map(({ records }) => records));
  if (peak === 0) return null;
  const stepMs = (timeline[1]?.at ?? from) - from;
  const failing = timeline.filter(({ invalid }) => invalid > 0);
  const label = failing[0]
    ? `Invalid records from ${formatClock(failing[0].at)} to ${formatClock(failing.at(-1)!.at)}`
    : 'No invalid records';
  const legend = (
    <span className="legend">
      <span className="swatch" data-verdict="seen">
        Valid
      </span>
      <span className="swatch" data-verdict="lost">
        Invalid
      </span>
    </span>
  );
  return (
    <Card title="Records over time" tools={legend}>
      <div className="card-body">
        <div className="axis">
          {plural(peak, 'record')} in {formatDuration(stepMs)}
        </div>
        <div className="timeline" role="img" aria-label={label}>
          {timeline.map(({ at, records, invalid }) => (
            <div
              key={at}
              title={`${formatClock(at)}: ${formatCount(invalid)} invalid of ${plural(records, 'record')}`}
              style={{ height: records && `max(3px, ${(100 * records) / peak}%)` }}
            >
              {invalid > 0 && <div style={{ height: `max(2px, ${(100 * invalid) / records}%)` }} />}
            </div>
          ))}
        </div>
        <div className="axis">
          <span>{formatClock(from)}</span>
          <span>{formatClock(from + (stepMs * timeline.length) / 2)}</span>
          <span>now</span>
        </div>
      </div>
    </Card>
  );
}

interface SummaryProps {
  query: ApiQuery<QualityReport>;
  children: (report: QualityReport) => ReactNode;
}

/** Shows the totals, with warnings about gaps. If no proxy has reported, it shows no numbers. */
export function QualityTotals({ query, children }: SummaryProps): ReactNode {
  return (
    <Loaded query={query} what="Data quality">
      {(report) => {
        const { totals, window } = report;
        const notices = coverageGaps(report).map(({ title, detail }) => (
          <Notice key={detail} tone="warn" title={title}>
            {detail}
          </Notice>
        ));
        if (!totals) {
          return (
            <>
              {notices}
              <div className="card">
                <Empty
                  icon={IconPlugConnectedX}
                  title={`No proxy has reported in ${WINDOWS[window]}`}
                >
                  Counts appear a few seconds after a proxy starts on this cluster, with the same
                  topic prefix as the auditor.
                </Empty>
              </div>
            </>
          );
        }
        const skips = report.skippedChecks.reduce((sum, { skipped }) => sum + skipped, 0);
        const exempt = report.exempt.reduce((sum, { violations }) => sum + violations, 0);
        const tone = totals.invalid > 0 && 'bad';
        return (
          <div className="stack" data-stale={!hasLiveProxy(report)}>
            {notices}
            <Stats>
              <Stat label="Records" value={formatCount(totals.records)} />
              <Stat label="Invalid records" value={formatCount(totals.invalid)} tone={tone} />
              <Stat
                label="Failure rate"
                value={formatShare(totals.invalid, totals.records)}
                tone={tone}
              />
              <Stat label="Violations" value={formatCount(totals.violations)} />
              {exempt > 0 && <Stat label="Exempt violations" value={formatCount(exempt)} />}
              {skips > 0 && <Stat label="Skipped checks" value={formatCount(skips)} />}
              <Stat label="Last violation" value={<Ago time={totals.lastViolationAt} />} />
            </Stats>
            {children(report)}
          </div>
        );
      }}
    </Loaded>
  );
}
