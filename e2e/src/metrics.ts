export type Labels = Record<string, string>;

export interface Sample {
  name: string;
  labels: Labels;
  value: number;
}

const LABEL = String.raw`(\w+)="((?:[^"\\]|\\[\\"n])*)"`;
const SAMPLE = new RegExp(String.raw`^([\w:]+)(?:\{((?:${LABEL},?)*)\})? (?<value>\S+)$`);

function parseSample(line: string): Sample {
  const match = SAMPLE.exec(line);
  if (!match) throw new Error(`Not a Prometheus sample: ${line}`);
  const labels: Labels = {};
  for (const [, name = '', text = ''] of (match[2] ?? '').matchAll(new RegExp(LABEL, 'g'))) {
    labels[name] = text.replace(/\\(.)/g, (_, escaped: string) =>
      escaped === 'n' ? '\n' : escaped,
    );
  }
  const value = Number(match.groups?.value?.replace('Inf', 'Infinity'));
  return { name: match[1] ?? '', labels, value };
}

/** One scrape. Parsing is strict, so that a badly escaped label fails a test. */
export class Metrics {
  readonly text: string;
  readonly samples: Sample[];

  constructor(text: string) {
    this.text = text;
    const lines = text.split('\n').filter((line) => line && !line.startsWith('#'));
    this.samples = lines.map(parseSample);
  }

  /** The samples that have at least these labels. `name` may leave out `kafka_gatekeeper_`. */
  select(name: string, labels: Labels = {}): Sample[] {
    return this.samples.filter(
      (sample) =>
        (sample.name === name || sample.name === `kafka_gatekeeper_${name}`) &&
        Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
    );
  }

  sum(name: string, labels?: Labels): number {
    return this.select(name, labels).reduce((total, { value }) => total + value, 0);
  }

  /** The sums that are not zero, by the value of one label. */
  sumBy(label: string, name: string, labels?: Labels): Record<string, number> {
    const sums = new Map<string, number>();
    for (const sample of this.select(name, labels)) {
      const key = sample.labels[label] ?? '';
      if (sample.value) sums.set(key, (sums.get(key) ?? 0) + sample.value);
    }
    return Object.fromEntries(sums);
  }
}

export async function scrape(baseUrl: string): Promise<Metrics> {
  const response = await fetch(`${baseUrl}/metrics`);
  if (!response.ok) throw new Error(`${baseUrl}/metrics answered ${response.status}`);
  return new Metrics(await response.text());
}
