/** What `make kafka` and `make registry` have in common. */

export function wholeNumber(name: string, text: string | undefined, max: number): number {
  const value = Number(text);
  if (Number.isInteger(value) && value >= 1 && value <= max) return value;
  throw new Error(`${name} must be a whole number from 1 to ${max}, not "${text}"`);
}

/** Serves until a signal or a failure. The reaper then kills the servers and deletes their data. */
export async function inForeground(serve: () => Promise<never>): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));
  await serve().catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
}
