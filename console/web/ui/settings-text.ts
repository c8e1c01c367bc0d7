import { RequestError } from '../api/client.ts';

/**
 * Parses `name=value` lines, as in a properties file. A bad line throws an error that the form
 * shows at `field`.
 */
export function parseSettings(text: string, field: string): Record<string, string> {
  const entries = text.split('\n').flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, value] = /^([^=]+)=(.*)$/.exec(line.trim()) ?? [];
    if (name === undefined)
      throw new RequestError(400, { error: `Line ${index + 1} is not name=value`, field });
    return [[name.trim(), value!.trim()]];
  });
  return Object.fromEntries(entries) as Record<string, string>;
}
