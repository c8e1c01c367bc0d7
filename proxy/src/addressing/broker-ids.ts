const MAX_BROKER_PORTS = 1024;

/** Reads a list such as `1-3,7,1001`. The order is kept, because it decides the ports. */
export function parseBrokerIds(text: string): number[] {
  const ids = new Set<number>();
  for (const part of text.split(',')) {
    const [, first, last = first] = /^\s*(\d{1,10})(?:-(\d{1,10}))?\s*$/.exec(part) ?? [];
    if (first === undefined || Number(last) < Number(first) || Number(last) >= 2 ** 31) {
      throw new Error(`${JSON.stringify(part)} is not a broker id, or a range such as 0-15`);
    }
    for (let id = Number(first); id <= Number(last); id++) {
      if (ids.has(id)) throw new Error(`broker id ${id} is listed twice`);
      if (ids.size === MAX_BROKER_PORTS) throw new Error(`the limit is ${MAX_BROKER_PORTS} ids`);
      ids.add(id);
    }
  }
  return [...ids];
}

export function formatBrokerIds(ids: readonly number[]): string {
  const runs: [number, number][] = [];
  for (const id of ids) {
    const run = runs.at(-1);
    if (run?.[1] === id - 1) run[1] = id;
    else runs.push([id, id]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}
