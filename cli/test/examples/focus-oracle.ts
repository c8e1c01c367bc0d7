/**
 * FOCUS 1.0 a second time, from the specification and in plain code. It shares nothing with the
 * engine or the pack, and computes with BigInt. It expects every column, with the right JSON type.
 * It leaves out some advice that the real rows give no cause for, such as on blank names.
 */

const NUMBERS = /Cost$|UnitPrice$|Quantity$/;
const NOT_NULL = /Cost$|Period|^Billing(AccountId|Currency)$|^ChargeCategory$|^Service|erName$/;
const STAND_INS = new Set(['', 'NULL', 'null', 'N/A', 'n/a', 'Not Applicable']);
const ALLOWED = {
  BillingCurrency: Intl.supportedValuesOf('currency'),
  ChargeCategory: ['Adjustment', 'Credit', 'Purchase', 'Tax', 'Usage'],
  ChargeClass: ['Correction'],
  ChargeFrequency: ['One-Time', 'Recurring', 'Usage-Based'],
  CommitmentDiscountCategory: ['Spend', 'Usage'],
  CommitmentDiscountStatus: ['Unused', 'Used'],
  PricingCategory: ['Committed', 'Dynamic', 'Other', 'Standard'],
  ServiceCategory: `AI and Machine Learning,Analytics,Business Applications,Compute,Databases,
    Developer Tools,Multicloud,Identity,Integration,Internet of Things,Management and Governance,
    Media,Migration,Mobile,Networking,Security,Storage,Web,Other`.split(/,\s*/),
};
const PRICING_COLUMNS = {
  PricingQuantity: 'pricing-quantity',
  PricingUnit: 'pricing-unit',
  PricingCategory: 'pricing-category',
  ListUnitPrice: 'list-unit-price',
  ContractedUnitPrice: 'contracted-unit-price',
  SkuId: 'sku-id',
  SkuPriceId: 'sku-price-id',
};
const CONSUMED_COLUMNS = { ConsumedQuantity: 'consumed-quantity', ConsumedUnit: 'consumed-unit' };
const TIME_UNITS = ['Year', 'Month', 'Day', 'Hour', 'Minute', 'Second'];

/** Every number is held as a count of 10^-30. */
const PLACES = 30;
const ONE = 10n ** BigInt(PLACES);
const abs = (number) => (number < 0n ? -number : number);

function exact(text) {
  const [, whole, fraction = '', exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e(-?\d+))?$/i.exec(text);
  return BigInt(whole + fraction) * 10n ** BigInt(PLACES - fraction.length + Number(exponent));
}

function parse(line) {
  return JSON.parse(line, (key, value, { source }) =>
    typeof value === 'number' && NUMBERS.test(key) ? exact(source) : value,
  );
}

function isGoodValue(row, column) {
  const value = row[column];
  if (value === null) return !NOT_NULL.test(column);
  if (column.includes('Period') && value !== new Date(value).toISOString().replace('.000', ''))
    return false;
  if (column in ALLOWED) return ALLOWED[column].includes(value);
  if (column.endsWith('UnitPrice')) return value >= 0n;
  if (column.endsWith('PeriodEnd'))
    return Date.parse(value) > Date.parse(row[column.replace('End', 'Start')]);
  if (column === 'Tags') return !Object.values(value).some((tag) => tag instanceof Object);
  return !STAND_INS.has(value);
}

function* columnFaults(row, columns) {
  yield* columns.filter((column) => !isGoodValue(row, column));
  const custom = Object.keys(row).filter((column) => !columns.includes(column));
  if (custom.some((column) => !column.startsWith('x_'))) yield 'custom-column-prefix';
}

function* categoryFaults(row) {
  const isSet = (column) => row[column] !== null;
  const category = row.ChargeCategory;
  const needed = {
    Usage: { ...PRICING_COLUMNS, ...CONSUMED_COLUMNS },
    Purchase: PRICING_COLUMNS,
  };
  for (const [column, name] of Object.entries<string>(needed[category] ?? {})) {
    if (row.ChargeClass !== 'Correction' && !isSet(column)) yield `needs-${name}`;
  }
  if (category !== 'Usage' && Object.keys(CONSUMED_COLUMNS).some(isSet))
    yield 'only-usage-is-consumed';
  if (category === 'Tax' && Object.keys(PRICING_COLUMNS).some(isSet)) yield 'tax-has-no-pricing';
  if (!isSet('ChargeFrequency')) yield 'frequency-is-not-null';
  if (category === 'Purchase' && row.ChargeFrequency === 'Usage-Based') yield 'purchase-frequency';
}

function* costFaults(row) {
  const isCredit = row.ChargeCategory === 'Credit';
  const quantity = row.PricingQuantity;
  for (const kind of ['List', 'Contracted']) {
    const [price, cost] = [row[`${kind}UnitPrice`], row[`${kind}Cost`]];
    if (cost === null) continue;
    if (price === null && isCredit && cost !== row.BilledCost)
      yield `credit-${kind.toLowerCase()}-cost`;
    if (price === null || quantity === null || row.ChargeClass === 'Correction') continue;
    const error = abs(price * quantity - cost * ONE);
    const rounding = (ONE + abs(price) + abs(quantity)) * exact('1e-9');
    if (error > rounding) yield `${kind.toLowerCase()}-cost-adds-up`;
  }
  if (isCredit && row.EffectiveCost !== row.BilledCost) yield 'credit-effective-cost';
}

function* commitmentFaults(row) {
  const [id, category, name, status, type] = ['Id', 'Category', 'Name', 'Status', 'Type'].map(
    (suffix) => row[`CommitmentDiscount${suffix}`],
  );
  const isPurchase = row.ChargeCategory === 'Purchase';
  if (status === 'Unused' && row.ChargeCategory !== 'Usage') yield 'unused-commitment-is-usage';
  if (id === null) {
    const isDescribed = [category, name, status, type].some((value) => value !== null);
    if (isDescribed || row.PricingCategory === 'Committed') yield 'commitment-needs-id';
    return;
  }
  if (category === null || type === null) yield 'commitment-needs-category-and-type';
  if (row.ChargeCategory === 'Usage' && status === null) yield 'commitment-needs-status';
  if (![null, 'Committed'].includes(row.PricingCategory)) yield 'commitment-pricing-category';
  if ((isPurchase || status === 'Unused') && row.ResourceId !== id)
    yield 'commitment-is-the-resource';
  if (status === 'Used' && row.ResourceId === id) yield 'used-commitment-names-resource';
  if (isPurchase && row.EffectiveCost !== 0n) yield 'commitment-is-amortized';
}

function* placeFaults(row) {
  if (row.ResourceId === null && row.ResourceType !== null) yield 'type-needs-resource';
  if (row.ResourceId !== null && row.ResourceType === null) yield 'resource-needs-type';
  if (row.ResourceId !== null && row.ResourceId === row.ResourceName) yield 'name-repeats-id';
  const regionColumns = [row.RegionId, row.RegionName].filter((value) => value !== null).length;
  if (row.AvailabilityZone !== null && regionColumns < 2) yield 'zone-needs-region';
  if (regionColumns === 1) yield 'region-id-and-name';
  if (row.SubAccountId === null && row.SubAccountName !== null) yield 'sub-account-name-needs-id';
}

function hasUnitForm(unit) {
  const [nouns, separator, time, ...more] = unit.replace(/^\d+ /, '').split(/([-/])/);
  if (more.length > 0 || nouns.split(' ').some((noun) => !/^([A-Z]|b$)/.test(noun))) return false;
  if (separator === undefined) return true;
  const ending = separator === '-' || /^\d/.test(time) ? 's' : '';
  return TIME_UNITS.some((name) => name + ending === time.replace(/^\d+ /, ''));
}

function* adviceFaults(row) {
  const units = [row.PricingUnit, row.ConsumedUnit].filter((unit) => unit && !STAND_INS.has(unit));
  if (!units.every(hasUnitForm)) yield 'unit-form';
  if (units.some((unit) => /byte| per /i.test(unit) || TIME_UNITS.includes(unit)))
    yield 'unit-names';
  if (row.ChargeDescription === null) yield 'has-description';
  const isNegative = row.PricingQuantity < 0n || row.ConsumedQuantity < 0n;
  if (isNegative && row.ChargeClass !== 'Correction') yield 'negative-quantity';
}

/** The sorted names of the checks that a line of JSON fails, given the names of the columns. */
export function faultsOf(line, columns) {
  const row = parse(line);
  const groups = [columnFaults, categoryFaults, costFaults, commitmentFaults, placeFaults];
  const faults: string[] = [...groups, adviceFaults].flatMap((group) => [...group(row, columns)]);
  return faults.sort();
}
