/** Builds the parts of a URL, for links and for calls to the API alike. */

export function pathSegment(name: string | number): string {
  // encodeURIComponent throws on half of a surrogate pair, which a name from a client may hold.
  return encodeURIComponent(String(name).toWellFormed());
}

/** Appends a query string to `path`, without the parameters that are undefined. */
export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) parameters.append(name, String(value));
  }
  return parameters.size > 0 ? `${path}?${parameters}` : path;
}
