/** Parses text into YAML or JSON documents, which can tell the line of each value. */
import {
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
} from 'yaml';
import type { Document, YAMLError } from 'yaml';
import { RuleError } from '../problem.ts';
import type { Problem } from '../problem.ts';

export interface SourceDocument {
  readonly value: unknown;
  /** The line of the value at a path, or of its nearest parent if the path does not exist. */
  lineOf(this: void, path: Problem['path']): number | undefined;
}

const JSON_STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|(?<=^|[\s,[\]{}])(\/\/.*|\/\*[^]*?\*\/)/g;
const QUOTE_HINT = '. If this is an expression or a pattern, put it in single quotes';
/** An unquoted name such as `items[].price`, whose brackets YAML takes for a list. */
const PATH_INTO_LIST =
  /(?<=[:,[-] *)(?:[\w.-]{1,256}\[[*\d]?\]|\[\*?\]\.)[\w.*[\]-]{0,256}(?=[ ,}]|$)/;

/** Replaces the comments that some editors allow in JSON with spaces, which keeps line numbers. */
function blankJsonComments(text: string): string {
  if (!/^\s*(\{|\/[/*])/.test(text)) return text;
  return text.replace(JSON_STRING_OR_COMMENT, (match, comment?: string) =>
    comment === undefined ? match : comment.replace(/[^\n]/g, ' '),
  );
}

function describeSyntaxError({ code, message }: YAMLError, line: string): string {
  if (code === 'DUPLICATE_KEY') return `a key is given twice: ${line.trim().slice(0, 80)}`;
  if (line.startsWith('```')) return 'this is a Markdown fence. Remove it, and the closing one';
  if (line.includes('\u00a0')) return 'this line has a no-break space. Replace it with a plain one';
  if (code === 'TAG_RESOLVE_FAILED') return `YAML reads a leading "!" as a tag${QUOTE_HINT}`;
  const path = PATH_INTO_LIST.exec(line)?.[0];
  if (path && code !== 'BAD_INDENT') return `syntax error: ${message}. Put ${path} in quotes`;
  return `syntax error: ${message}${/\b(rule|topics):/.test(line) ? QUOTE_HINT : ''}`;
}

function offsetOf(document: Document, path: Problem['path']): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/**
 * Parses a RenderedShard from the operator as plain JSON, because the YAML parser is too slow for
 * such large files. Returns undefined for any other text.
 */
function parseRendered(text: string): SourceDocument | undefined {
  try {
    const value = JSON.parse(text) as { kind?: unknown };
    return value.kind === 'RenderedShard' ? { value, lineOf: () => undefined } : undefined;
  } catch {
    return undefined;
  }
}

/** `amend` may change each document's nodes before they become values. */
export function parseDocuments(
  original: string,
  file: string,
  amend: (document: Document) => void = keepSpelling,
): SourceDocument[] {
  const rendered = parseRendered(original);
  if (rendered) return [rendered];
  const text = blankJsonComments(original.replace(/^\uFEFF/gm, '').replace(/\r\n?/g, '\n'));
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  return documents.flatMap((document) => {
    const lineOf = (path: Problem['path']): number =>
      lineCounter.linePos(offsetOf(document, path)).line;
    // An unknown tag is only a warning to YAML, but `rule: !has(x) || y` would lose its "!has(x)".
    const fault =
      document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED') ?? document.errors[0];
    if (fault) {
      const { line } = lineCounter.linePos(fault.pos[0]);
      throw RuleError.inFile(
        file,
        describeSyntaxError(fault, text.split('\n')[line - 1] ?? ''),
        line,
      );
    }
    const bareTag = findBareTag(document);
    if (bareTag !== undefined) {
      const message = `YAML reads a leading "!" as a tag${QUOTE_HINT}`;
      throw RuleError.inFile(file, message, lineCounter.linePos(bareTag).line);
    }
    amend(document);
    try {
      const value: unknown = document.toJS();
      // This throws for a YAML alias that contains itself, on which later code would loop for ever.
      JSON.stringify(value);
      return value === null ? [] : [{ value, lineOf }];
    } catch (error) {
      throw RuleError.inFile(
        file,
        `syntax error: ${(error as Error).message.split('\n')[0]}`,
        lineOf([]),
      );
    }
  });
}

/**
 * Reads map keys and a list's `values` as they were written. YAML would otherwise take the account
 * id 012345678901 for a number, and drop its first digit.
 */
function keepSpelling(document: Document): void {
  visit(document, {
    Scalar(position, node, ancestors) {
      if (typeof node.value !== 'number' && typeof node.value !== 'boolean') return;
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const isEntry = keys.at(-3) === 'lists' && keys.at(-1) === 'values';
      if (isEntry || position === 'key') node.value = node.source;
    },
  });
}

/**
 * Returns the position of the first value with a lone `!` before it. YAML reads `rule: ! Deleted`
 * as an empty tag and `Deleted`, the opposite of what was meant.
 */
function findBareTag(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Scalar(_, node) {
      if (node.tag === '!') offset ??= node.range?.[0];
    },
  });
  return offset;
}
