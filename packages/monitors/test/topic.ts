/** A topic in memory, with a reader that feeds its monitors. */
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { MemoryBudget, TopicMonitors } from '../src/index.ts';
import { seriesView } from '../src/view.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const MONDAY = Date.UTC(2026, 0, 5);

const FIELDS = [
  { name: 'id', type: 'string' },
  { name: 'line', type: 'int', optional: true },
  { name: 'cost', type: 'decimal' },
];

export function rulesWith(monitors, rest = {}) {
  const spec = { topics: ['costs'], owner: { key: 'team' }, fields: FIELDS, monitors, ...rest };
  return [{ name: 'billing', spec: gatekeeperRuleSpec.parse(spec) }];
}

export class Topic {
  log = [[], []];
  /** For each partition, the offset of its oldest open transaction. */
  stableTo = [Infinity, Infinity];

  constructor(monitors, { start = MONDAY, budgetBytes = 64 << 20, spec = {} } = {}) {
    this.now = start;
    this.rules = rulesWith(
      [monitors].flat().map((each) => ({ name: 'm', ...each })),
      spec,
    );
    this.budget = new MemoryBudget(budgetBytes);
    this.open({ time: start, offsets: [0, 0] });
  }

  open(from) {
    const { rules, budget } = this;
    this.monitors = new TopicMonitors({ topic: 'costs', rules, budget, secret: 'test', from });
  }

  /** The state as it comes back from JSON, which writes NaN as null. */
  save() {
    const revive = (key, value) => (key === 'totals' ? value.map((each) => each ?? NaN) : value);
    return JSON.parse(JSON.stringify(this.monitors.save()), revive);
  }

  restart(state = this.save()) {
    this.monitors.close();
    this.open(state);
  }

  configure(monitors, spec = {}) {
    this.rules = rulesWith(
      [monitors].flat().map((each) => ({ name: 'm', ...each })),
      spec,
    );
    this.monitors.configure(this.rules);
  }

  send(
    owner,
    count = 1,
    { partition = 0, timestamp = this.now, defaulted = false, ...fields } = {},
  ) {
    for (let sent = 0; sent < count; sent++)
      this.log[partition].push({ owner, defaulted, timestamp, fields });
  }

  /** Lets time pass while the reader keeps up. `each` may send at the start of each step. */
  run(ms, step = ms, each = () => {}) {
    for (const end = this.now + ms; this.now < end;) {
      each();
      this.now += step;
      this.mark();
      this.read();
    }
  }

  mark() {
    this.monitors.mark({ time: this.now, offsets: this.log.map(({ length }) => length) });
  }

  valuesAt({ partition, offset }) {
    const record = this.log[partition][offset];
    const { fields } = this.monitors.feeds[0];
    if (!record) return undefined;
    const { owner, defaulted } = record;
    return { owner, defaulted, values: fields.map((name) => record.fields[name]) };
  }

  read(partitions = [0, 1], confirm = true) {
    for (const partition of partitions) {
      const records = this.log[partition];
      const end = Math.min(records.length, this.stableTo[partition]);
      for (let offset = this.monitors.nextOffset(partition); offset < end; offset++) {
        const values = this.valuesAt({ partition, offset });
        if (values)
          this.monitors.feeds[0].add(partition, offset, records[offset].timestamp, values);
      }
      this.monitors.readTo(partition, end);
    }
    if (!confirm) return;
    for (const each of this.monitors.candidates())
      each.resolve(this.valuesAt(each.first), this.valuesAt(each.second));
  }

  /** The state of each series, by owner. */
  states() {
    const view = this.monitors.view(this.now);
    return Object.fromEntries(view.map(({ owner, state }) => [owner ?? 'topic', state]));
  }

  series(owner = null, monitor = 'm') {
    return seriesView.parse(this.monitors.viewOf(this.id(owner, monitor), this.now));
  }

  id(owner, monitor = 'm') {
    return { rule: 'billing', monitor, topic: 'costs', owner };
  }
}
