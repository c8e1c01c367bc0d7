/** Writes a rule as YAML that means the same to this program and to kubectl. */
import { parseRules, RuleError } from '@kafka-gatekeeper/rules';
import { Document, Scalar, visit, type Node } from 'yaml';

/** Characters that end a line in YAML 1.1, steer a terminal, or cannot be seen. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;
const MAX_COMMENT_LENGTH = 500;
const MAX_NAME_LENGTH = 63;

/** A comment at the end of the line that holds one part of a rule. */
export interface Remark {
  readonly at: readonly (string | number)[];
  readonly text: string;
}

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

/** A name that Kubernetes allows for a resource. */
export function nameFor(topic: string): string {
  const name = topic.toLowerCase().replace(/[^a-z\d]+/g, '-');
  return name.slice(0, MAX_NAME_LENGTH).replace(/^-|-$/g, '') || 'imported';
}

export function listed(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : ['', title, ...lines.map((line) => `- ${line}`)];
}

/** A flag, or a schema that is too long to spell out, can make a rule that does not load. */
export function requireLoading(yaml: string): void {
  try {
    parseRules(yaml, 'rule');
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const problems = error.problems.map(({ field, message }) => `${field}: ${message}`);
    throw new Error(`the rule would not load: ${problems.slice(0, 3).map(plainLine).join('; ')}`);
  }
}

export function ruleText(rule: object, comments: string[], remarks: Remark[] = []): string {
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
  for (const { at, text } of remarks) {
    (document.getIn(at, true) as Node).comment = ` ${plainLine(text)}`;
  }
  const yaml = document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedAsJSON: true,
  });
  const lines = yaml.split('\n').map((line) => line.replace(UNPRINTABLE, escape));
  return [...comments.map((comment) => `# ${plainLine(comment)}`.trimEnd()), ...lines].join('\n');
}
