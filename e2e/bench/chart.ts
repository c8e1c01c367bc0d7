import { median } from './measure.ts';
import type { Rates } from './measure.ts';

const LABEL_WIDTH = 290;
const BAR_WIDTH = 400;
const ROW_HEIGHT = 34;
const TOP = 56;

/** One bar for each median, with a line over its range. */
export function barChart(title: string, rates: readonly Rates[]): string {
  const scale = BAR_WIDTH / Math.max(...rates.flatMap(({ megabytes }) => megabytes));
  const x = (rate: number): number => Math.round(LABEL_WIDTH + rate * scale);
  const bars = rates
    .toSorted((a, b) => median(b.megabytes) - median(a.megabytes))
    .map(({ label, megabytes }, index) => {
      const y = TOP + index * ROW_HEIGHT;
      const [least, middle, most] = [
        Math.min(...megabytes),
        median(megabytes),
        Math.max(...megabytes),
      ];
      const colour = label.startsWith('Gatekeeper') ? '#2563eb' : '#9ca3af';
      return `  <text x="${LABEL_WIDTH - 10}" y="${y + 16}" text-anchor="end">${label}</text>
  <path d="M${LABEL_WIDTH} ${y + 11}H${x(middle)}" stroke="${colour}" stroke-width="22"/>
  <path d="M${x(least)} ${y + 11}H${x(most)}" stroke="#111827"/>
  <text x="${x(most) + 8}" y="${y + 16}">${middle.toFixed(0)}</text>`;
    });
  const size = `width="${LABEL_WIDTH + BAR_WIDTH + 70}" height="${TOP + rates.length * ROW_HEIGHT + 6}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#111827" role="img">
  <title>${title}</title>
  <rect ${size} fill="#fff"/>
  <text x="16" y="30" font-size="15" font-weight="bold">${title}</text>
${bars.join('\n')}
</svg>
`;
}
