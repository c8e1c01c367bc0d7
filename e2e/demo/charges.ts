/** Made-up cloud charges from a few teams, each with its own way of getting them wrong. */

interface Charge {
  Id: number;
  Service: string;
  Cost: number;
  Currency: string;
  Start: string;
  End: string;
  Tags: { team: string; env: string };
}

/** After a mistake, a field may hold anything. */
export type SentCharge = Record<keyof Charge, unknown>;

interface Team {
  name: string;
  /** The team's share of the traffic, relative to the other teams' weights. */
  weight: number;
  mistake?: { oneIn: number; make: (charge: Charge) => Partial<SentCharge> };
}

export const JSON_TEAMS: Team[] = [
  { name: 'search', weight: 6 },
  { name: 'payments', weight: 5, mistake: { oneIn: 9, make: ({ Cost }) => ({ Cost: -Cost }) } },
  { name: 'hotels', weight: 4, mistake: { oneIn: 25, make: () => ({ Currency: 'usd' }) } },
  {
    name: 'flights',
    weight: 3,
    mistake: { oneIn: 40, make: (c) => ({ Start: c.End, End: c.Start }) },
  },
  {
    name: 'ml-platform',
    weight: 2,
    mistake: { oneIn: 4, make: ({ Cost }) => ({ Cost: `${Cost}` }) },
  },
];

/** A schema keeps these teams from sending a wrong type, but not from sending a wrong value. */
export const AVRO_TEAMS: Team[] = [
  { name: 'rentals', weight: 3 },
  { name: 'cruises', weight: 2, mistake: { oneIn: 12, make: ({ Cost }) => ({ Cost: -Cost }) } },
];

const SERVICES = ['Compute', 'Object storage', 'Database', 'Network'];
const HOUR_MS = 3_600_000;

/**
 * Yields charges for ever. A team that makes mistakes starts with a bad charge, so that the demo
 * shows them at once.
 */
export function* charges(teams: Team[]): Generator<SentCharge, never> {
  const sent = new Map<Team, number>();
  const turns = teams.flatMap((team) => Array<Team>(team.weight).fill(team));
  for (let id = 1; ; id++) {
    const team = turns[id % turns.length]!;
    const count = sent.get(team) ?? 0;
    sent.set(team, count + 1);

    const end = Date.now() - (Date.now() % HOUR_MS);
    const charge: Charge = {
      Id: id,
      Service: SERVICES[id % SERVICES.length]!,
      Cost: Math.ceil(Math.random() * 50_000 + 1) / 100,
      Currency: id % 7 ? 'USD' : 'EUR',
      Start: new Date(end - HOUR_MS).toISOString(),
      End: new Date(end).toISOString(),
      Tags: { team: team.name, env: 'prod' },
    };
    const { mistake } = team;
    yield mistake && count % mistake.oneIn === 0 ? { ...charge, ...mistake.make(charge) } : charge;
  }
}
