/** How to reach a schema registry, and as whom. It is plain data, fit to send to a worker thread. */
export interface RegistrySettings {
  /** The replicas of one registry, as `parseRegistryUrls` gives them. */
  readonly urls: readonly string[];
  readonly usernameFile?: string;
  readonly passwordFile?: string;
  readonly tokenFile?: string;
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
}

/** Reads URLs that commas separate. An error never quotes them, since one may hold a password. */
export function parseRegistryUrls(text: string): string[] {
  // A password may hold a slash or a comma, so a URL parser would not always see it as one.
  if (text.includes('@')) {
    throw new Error(
      '--schema-registry must not hold credentials: put them in ' +
        '--schema-registry-username-file and --schema-registry-password-file',
    );
  }
  return text.replace(/,\s*$/, '').split(',').map(parseUrl);
}

function parseUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new Error('--schema-registry takes URLs that start with https:// or http://');
  }
  if (url.search || url.hash) throw new Error('--schema-registry takes URLs with no ? or #');
  return url.origin + url.pathname.replace(/\/+$/, '');
}
