import { distance } from 'fastest-levenshtein';

/** The candidate that a misspelt word is closest to, if any is close. */
export function nearestWord(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  const mostEdits = Math.min(word.length - 1, Math.max(2, Math.floor(word.length / 3)));
  let fewestEdits = mostEdits + 1;
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    // With as many edits as it has letters, a short name is close to any short word.
    if (edits >= Math.min(fewestEdits, candidate.length)) continue;
    best = candidate;
    fewestEdits = edits;
  }
  return best;
}

/** A sentence to append to an error about a misspelt word, or nothing if no candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const best = nearestWord(word, candidates);
  return best === undefined ? '' : `. Did you mean ${JSON.stringify(best)}?`;
}
