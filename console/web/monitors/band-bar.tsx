import type { ReactNode } from 'react';
import type { MonitorKind } from '@kafka-gatekeeper/monitors/view';
import { formatFigure } from './kinds.ts';

interface Props {
  kind: MonitorKind;
  value: number;
  max: number;
}

/** Draws the present figure against its limit, for a series that has no windows. */
export function BandBar({ kind, value, max }: Props): ReactNode {
  const full = 1.25 * Math.max(value, max) || 1;
  const widthOf = (figure: number): string => `max(4px, ${(100 * figure) / full}%)`;
  return (
    <div className="card-body band-bars">
      <span className="muted">Seen</span>
      <div>
        <span data-part={value > max ? 'failing' : 'seen'} style={{ width: widthOf(value) }} />
        <strong>{formatFigure(kind, value)}</strong>
      </div>
      <span className="muted">Allowed</span>
      <div>
        <span data-part="band" style={{ width: widthOf(max) }} />
        <strong>{formatFigure(kind, max)}</strong>
      </div>
    </div>
  );
}
