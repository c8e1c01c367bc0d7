/** Writes a rule as YAML that means the same to this program and to kubectl. */
import { Document, Scalar, visit } from 'yaml';

/** Characters that end a line in YAML 1.1, steer a terminal, or cannot be seen. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;
const MAX_COMMENT_LENGTH = 500;

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** One line that holds nothing but text, whatever names are in it. */
export function plainLine(text: string): string {
  const cut = text.length > MAX_COMMENT_LENGTH ? `${text.slice(0, MAX_COMMENT_LENGTH)}…` : text;
  return cut.replace(UNPRINTABLE, escape);
}

function isPrintable(text: string): boolean {
  return text.search(UNPRINTABLE) < 0;
}

export function ruleText(rule: object, comments: string[]): string {
  // kubectl reads YAML 1.1, in which `on` and `no` are booleans.
  const document = new Document(rule, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Map(_, map, ancestors) {
      const isField = ancestors.length === 6 && map.has('name') && map.has('type');
      if (isField) map.flow = true;
    },
    Scalar(_, scalar) {
      const { value } = scalar;
      if (typeof value !== 'string') return;
      const needsEscapes = !isPrintable(value.replaceAll('\n', ''));
      // YAML 1.1 takes a bare `<<` as a merge, and a bare `?` in braces as the start of a key.
      if (needsEscapes || value === '<<') scalar.type = Scalar.QUOTE_DOUBLE;
      else if (value.includes('?') && !value.includes('\n')) scalar.type = Scalar.QUOTE_SINGLE;
    },
  });
  const yaml = document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedAsJSON: true,
  });
  const lines = yaml.split('\n').map((line) => line.replace(UNPRINTABLE, escape));
  return [...comments.map((comment) => `# ${plainLine(comment)}`.trimEnd()), ...lines].join('\n');
}
