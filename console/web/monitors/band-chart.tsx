/** Draws what was seen in each window, over the band that was expected of it. */
import type { MonitorKind, PastWindow } from '@kafka-gatekeeper/monitors/view';
import { useElementSize } from '@mantine/hooks';
import { scaleTime } from 'd3-scale';
import { area, line } from 'd3-shape';
import { useState, type PointerEvent, type ReactNode } from 'react';
import { formatMoment, formatTimeTick, plural } from '../ui/format.ts';
import { formatBand, formatFigure, KINDS } from './kinds.ts';
import { valueAxis, type ValueAxis } from './value-axis.ts';

const HEIGHT = 260;
const PLOT = { left: 52, right: 20, top: 10, bottom: HEIGHT - 26 };
const TIME_LABEL_WIDTH = 110;
/** With less room than this for each window, only the failing and the chosen one get a dot. */
const DOT_SPACING = 9;

interface ChartProps {
  kind: MonitorKind;
  windows: readonly PastWindow[];
}

const middleOf = ({ start, end }: PastWindow): number => (start + end) / 2;
const hasBand = ({ min, max }: PastWindow): boolean => min !== null || max !== null;

/** A time without records has no window. An empty one there keeps the lines from bridging it. */
function withGaps(windows: readonly PastWindow[]): PastWindow[] {
  return windows.flatMap((window, index): PastWindow[] => {
    const start = windows[index - 1]?.end ?? window.start;
    if (start >= window.start) return [window];
    return [
      { start, end: window.start, value: null, min: null, max: null, state: 'unjudged' },
      window,
    ];
  });
}

export function BandChart({ kind, windows }: ChartProps): ReactNode {
  const { ref, width } = useElementSize<HTMLDivElement>();
  const [pointedAt, setPointedAt] = useState<number>();
  const pointed = windows.find(({ end }) => pointedAt !== undefined && pointedAt < end);
  const chosen = pointed ?? windows.at(-1)!;
  const axis = valueAxis(kind, windows);
  return (
    <div className="card-body">
      <div className="readout">
        <span>
          {formatMoment(chosen.start)}: <strong>{formatFigure(kind, chosen.value)}</strong>
          {hasBand(chosen) ? `, expected ${formatBand(kind, chosen)}` : ', not judged'}
        </span>
        {axis.logarithmic && <span>Logarithmic scale</span>}
      </div>
      <div ref={ref} style={{ height: HEIGHT }}>
        {width > 0 && <Plot {...{ kind, windows, width, axis, chosen }} onPoint={setPointedAt} />}
      </div>
    </div>
  );
}

interface PlotProps extends ChartProps {
  width: number;
  axis: ValueAxis;
  chosen: PastWindow;
  onPoint: (time: number | undefined) => void;
}

function Plot({ kind, windows, width, axis, chosen, onPoint }: PlotProps): ReactNode {
  const right = width - PLOT.right;
  const x = scaleTime([windows[0]!.start, windows.at(-1)!.end], [PLOT.left, right]);
  const y = (value: number): number =>
    PLOT.bottom - axis.heightOf(value) * (PLOT.bottom - PLOT.top);

  // A bound holds for a whole window, so each window gives a point at its start and at its end.
  const spans = withGaps(windows);
  const steps = spans.flatMap((window) => [
    { ...window, at: window.start },
    { ...window, at: window.end },
  ]);
  type Step = (typeof steps)[number];
  const band = area<Step>()
    .defined(hasBand)
    .x(({ at }) => x(at))
    .y0(({ min }) => (min === null ? PLOT.bottom : y(min)))
    .y1(({ max }) => (max === null ? PLOT.top : y(max)));
  const bound = (side: 'min' | 'max') =>
    line<Step>()
      .defined((step) => step[side] !== null)
      .x(({ at }) => x(at))
      .y((step) => y(step[side]!));
  const seen = line<PastWindow>()
    .defined(({ value }) => value !== null)
    .x((window) => x(middleOf(window)))
    .y(({ value }) => y(value!));

  const roomy = (right - PLOT.left) / windows.length >= DOT_SPACING;
  const dotted = spans.filter((window, index) => {
    if (window.value === null) return false;
    const joinedByLine = (spans[index - 1]?.value ?? spans[index + 1]?.value ?? null) !== null;
    return roomy || !joinedByLine || window.state === 'failing' || window === chosen;
  });
  const failing = windows.filter(({ state }) => state === 'failing').length;
  const point = ({ clientX, currentTarget }: PointerEvent): void =>
    onPoint(x.invert(clientX - currentTarget.getBoundingClientRect().left).getTime());

  return (
    <svg
      className="band-chart"
      width={width}
      height={HEIGHT}
      role="img"
      aria-label={`${KINDS[kind].measure} in ${plural(windows.length, 'window')}, ${failing} failing`}
      onPointerMove={point}
      onPointerDown={point}
      onPointerLeave={() => onPoint(undefined)}
    >
      {axis.ticks.map(({ value, label }) => (
        <g key={value} transform={`translate(0 ${y(value)})`}>
          <line className="grid" x1={PLOT.left} x2={right} />
          <text x={PLOT.left - 8} dy="0.32em" textAnchor="end">
            {label}
          </text>
        </g>
      ))}
      {x.ticks(Math.max(2, (right - PLOT.left) / TIME_LABEL_WIDTH)).map((time) => (
        <text key={time.getTime()} x={x(time)} y={HEIGHT - 6} textAnchor="middle">
          {formatTimeTick(time)}
        </text>
      ))}
      <path className="band" d={band(steps) ?? undefined} />
      <path className="bound" d={bound('min')(steps) ?? undefined} />
      <path className="bound" d={bound('max')(steps) ?? undefined} />
      <path className="cursor" d={`M${x(middleOf(chosen))} ${PLOT.top}V${PLOT.bottom}`} />
      <path className="seen" d={seen(spans) ?? undefined} />
      {dotted.map((window) => (
        <circle
          key={window.start}
          data-state={window.state}
          cx={x(middleOf(window))}
          cy={y(window.value!)}
          r={window.state === 'failing' ? 4.5 : 3}
        />
      ))}
    </svg>
  );
}
