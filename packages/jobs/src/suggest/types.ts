/** Picks a field's type, and the ways in which its values are spelt. */
import type { Field } from '@kafka-gatekeeper/crds';
import {
  EPOCH_UNITS,
  fitsInt64,
  isNumberText,
  parseDate,
  parseRfc3339,
  parseSqlTime,
  type EpochUnit,
} from '@kafka-gatekeeper/serde';
import { Digits, isMap, parseValue, type Cell, type Value } from './cells.ts';
import { fewOf } from './evidence.ts';
import type { FieldName } from './names.ts';

export type Spelling = Pick<Field, 'type'> & Partial<Pick<Field, 'formats' | 'fromString'>>;

export interface Typed {
  readonly spelling: Spelling;
  /** The cells that have the type. A map or a list in a string has been parsed. */
  readonly cells: Cell[];
}

/** The share of values that may be of another JSON type altogether. */
const MISTYPED_SHARE = 0.05;
/** Fewer strings than this may spell numbers by chance. */
const MIN_FOR_NUMBER_TEXT = 5;
/** The years 2000 to 2100. A smaller number is more likely a duration. */
const EPOCH_SECONDS = { min: 946_684_800, max: 4_102_444_800 };

type Test = (value: Value) => boolean;

export function textOf(value: Value): string {
  if (value instanceof Digits) return value.text;
  return typeof value === 'string' ? value : '';
}

function stringThat(test: (text: string) => unknown): Test {
  return (value) => typeof value === 'string' && test(value) !== undefined;
}

const isString: Test = (value) => typeof value === 'string';
const isBool: Test = (value) => typeof value === 'boolean';
const isNumber: Test = (value) => value instanceof Digits;
const isBoolText: Test = (value) => isBool(value) || /^(true|false)$/i.test(textOf(value));
const isRfc3339 = stringThat(parseRfc3339);
/** Digits after a zero or a plus are a code, such as a postcode or a telephone number. */
const isNumeric: Test = (value) => isNumberText(textOf(value)) && !/^(0\d|\+)/.test(textOf(value));
const isWhole: Test = (value) => /^-?\d+$/.test(textOf(value));

/** Returns undefined if more than a few cells fail the test. */
function most(cells: Cell[], test: Test, allowed = fewOf(cells.length)): Cell[] | undefined {
  const passing: Cell[] = [];
  for (const cell of cells) {
    if (test(cell.value)) passing.push(cell);
    else if (--allowed < 0) return undefined;
  }
  return passing;
}

function mostOfKind(cells: Cell[], test: Test): Cell[] | undefined {
  return most(cells, test, Math.max(fewOf(cells.length), MISTYPED_SHARE * cells.length));
}

function typed(spelling: Spelling, cells: Cell[] | undefined): Typed | undefined {
  return cells && { spelling, cells };
}

function epochUnitOf(value: Value): EpochUnit | undefined {
  return (Object.keys(EPOCH_UNITS) as EpochUnit[]).find((unit) => {
    const seconds = Number(textOf(value)) / 10 ** (9 - EPOCH_UNITS[unit]);
    return seconds >= EPOCH_SECONDS.min && seconds < EPOCH_SECONDS.max;
  });
}

function asTimestamp(cells: Cell[], name: FieldName): Typed | undefined {
  function formatOf(value: Value): 'rfc3339' | 'sql' | EpochUnit | undefined {
    if (isRfc3339(value)) return 'rfc3339';
    if (stringThat(parseSqlTime)(value)) return 'sql';
    return name.isTime && isNumeric(value) ? epochUnitOf(value) : undefined;
  }
  const times = most(cells, (value) => formatOf(value) !== undefined);
  if (times === undefined) return undefined;

  const usual = [...Map.groupBy(times, ({ value }) => formatOf(value)!)].filter(
    ([, some]) => some.length > Math.min(fewOf(cells.length), times.length / 10),
  );
  const formats = usual.map(([format]) => format).toSorted();
  const hasEpochText = usual.some(
    ([format, some]) => format in EPOCH_UNITS && !most(some, isNumber),
  );
  const spelling: Spelling = {
    type: 'timestamp',
    formats: formats.join() === 'rfc3339' ? undefined : formats,
    fromString: hasEpochText || undefined,
  };
  return { spelling, cells: usual.flatMap(([, some]) => some) };
}

function asNumber(cells: Cell[], name: FieldName): Typed | undefined {
  const native = mostOfKind(cells, isNumber);
  const isCode = name.isIdentifier || cells.some(({ shape }) => shape?.types.includes('string'));
  const mayBeText = isCode || cells.length < MIN_FOR_NUMBER_TEXT;
  const isText = mayBeText && !name.isMoney && mostOfKind(cells, isString) !== undefined;
  const numbers = native ?? (isText ? undefined : most(cells, isNumeric));
  if (numbers === undefined) return undefined;

  const declared = new Set(numbers.flatMap(({ shape }) => shape?.types ?? []));
  const wholes = declared.has('double') ? undefined : most(numbers, isWhole);
  const isWide = wholes?.some(({ value }) => !fitsInt64(BigInt(textOf(value))));
  const isMoney = name.isMoney && !declared.has('int');
  if (isMoney || isWide || declared.has('decimal')) {
    return typed({ type: 'decimal', fromString: native ? false : undefined }, numbers);
  }
  const fromString = native ? undefined : true;
  return typed({ type: wholes ? 'int' : 'double', fromString }, wholes ?? numbers);
}

function asEmbedded(cells: Cell[], type: 'map' | 'list', test: Test): Typed | undefined {
  const opening = type === 'map' ? '{' : '[';
  if (!most(cells, (value) => test(value) || textOf(value).startsWith(opening))) return undefined;
  const parsed = cells.map(({ record, value }) => ({
    record,
    value: typeof value === 'string' ? (parseValue(value) ?? null) : value,
  }));
  return typed({ type, fromString: true }, most(parsed, test));
}

/** Takes cells that are not null. Returns undefined if they have no one type. */
export function chooseType(cells: Cell[], name: FieldName): Typed | undefined {
  return (
    typed({ type: 'map' }, mostOfKind(cells, isMap)) ??
    typed({ type: 'list' }, mostOfKind(cells, Array.isArray)) ??
    typed({ type: 'bool' }, mostOfKind(cells, isBool)) ??
    asTimestamp(cells, name) ??
    typed({ type: 'date' }, most(cells, stringThat(parseDate))) ??
    asNumber(cells, name) ??
    typed({ type: 'bool', fromString: true }, most(cells, isBoolText)) ??
    asEmbedded(cells, 'map', isMap) ??
    asEmbedded(cells, 'list', Array.isArray) ??
    typed({ type: 'string' }, mostOfKind(cells, isString))
  );
}
