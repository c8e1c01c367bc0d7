/** Rows for the FOCUS pack. A column that is undefined is left out of the JSON. */
import { recordsOf } from './check.ts';

export const [usage] = recordsOf('examples/focus/rows.jsonl');
export const COLUMNS = Object.keys(usage);

const setAll = (columns, value) => Object.fromEntries(columns.map((column) => [column, value]));
const named = (pattern) => COLUMNS.filter((column) => pattern.test(column));

const PRICING = named(/^Pricing|UnitPrice$|^Sku/);
const CONSUMED = named(/^Consumed/);
const CONDITIONAL = named(
  /^(Avail|Commitment|Consumed|Region|Resource|Sku|SubAccount|Tags|PricingCategory)|UnitPrice$/,
);
const MANDATORY = COLUMNS.filter((name) => ![...CONDITIONAL, 'ChargeFrequency'].includes(name));
const NULLABLE = named(/^(BillingAccountName|Charge(Class|Description)|Pricing(Quantity|Unit))$/);
const FREE_TEXT = named(/(Id|Name|Type|Unit|Zone|Description)$/);
const NUMBERS = named(/(Cost|Price|Quantity)$/);

const purchase = {
  ...usage,
  ...setAll(CONSUMED, null),
  ChargeCategory: 'Purchase',
  ChargeFrequency: 'One-Time',
};
const tax = { ...purchase, ...setAll(PRICING, null), ChargeCategory: 'Tax' };
const credit = { ...tax, ...setAll(named(/Cost$/), -5), ChargeCategory: 'Credit' };
const correction = { ...usage, ChargeClass: 'Correction' };
const commitment = {
  CommitmentDiscountId: 'plan-1',
  CommitmentDiscountName: 'Three years',
  CommitmentDiscountCategory: 'Spend',
  CommitmentDiscountType: 'Savings Plan',
  PricingCategory: 'Committed',
};
const used = { ...usage, ...commitment, CommitmentDiscountStatus: 'Used', BilledCost: 0 };
const unused = { ...used, CommitmentDiscountStatus: 'Unused', ResourceId: 'plan-1' };
const prepayment = { ...purchase, ...commitment, ResourceId: 'plan-1', EffectiveCost: 0 };
const regionless = { ...usage, AvailabilityZone: null };
const inUnits = (units) => units.map((unit) => ({ ...usage, PricingUnit: unit }));

/** The same row as a CSV export has it: numbers as text, SQL times, and the tags as JSON text. */
export function asExported(row) {
  const cells = Object.entries(row).map(([column, value]) => {
    if (value === null) return [column, null];
    if (column.includes('Period')) return [column, value.replace('T', ' ').replace('Z', '')];
    return [column, typeof value === 'string' ? value : JSON.stringify(value)];
  });
  return Object.fromEntries(cells);
}

export const VALID = [
  usage,
  purchase,
  tax,
  credit,
  used,
  unused,
  prepayment,
  { ...tax, ChargeCategory: 'Adjustment', EffectiveCost: 0 },
  { ...tax, ...commitment, PricingCategory: null },
  { ...correction, ...setAll([...PRICING, ...CONSUMED], null) },
  { ...correction, PricingQuantity: -1, ConsumedQuantity: -1 },
  { ...usage, BillingAccountName: null, ...setAll(named(/^(Avail|Re|Sub|Tags)/), null) },
  { ...usage, PricingQuantity: 0.3333333333, ListCost: 0.033333333, ContractedCost: 0.03 },
  { ...usage, Tags: { team: 'ads', 'acme/spot': true, size: 2, retired: null } },
  { ...usage, x_CostCenter: 'A+', BilledCost: '35.2E-7' },
  ...inUnits(['b', 'GiB', 'GB-Hours', 'Request-Days', 'PB/Day', '1000 Tokens', 'Units/3 Months']),
  ...inUnits(['Count', 'API Requests', 'Qubits']),
];

/** Rows of a provider that sends only the columns that it must. */
export const SPARSE = [usage, purchase, tax, { ...credit, ListCost: 0, ContractedCost: 0 }].map(
  (row) => ({ ...row, ...setAll(CONDITIONAL, undefined) }),
);

const kebab = (column) => column.replace(/\B[A-Z]/g, '-$&').toLowerCase();

/** Rows with a column of the wrong type, or without one that they need. */
export const UNREADABLE = [
  ...MANDATORY.map((column) => [`${column} (missing)`, { ...tax, [column]: undefined }]),
  ...MANDATORY.filter((column) => !NULLABLE.includes(column)).map((column) => [
    `${column} (missing)`,
    { ...usage, [column]: null },
  ]),
  ...COLUMNS.map((column) => [`${column} (type)`, { ...used, [column]: [1] }]),
  ...NUMBERS.map((column) => [`${column} (type)`, { ...usage, [column]: '' }]),
  ...['$32', '3,432', '1 1/2', '32 GiB', 'NULL', 'NaN'].map((BilledCost) => [
    'BilledCost (type)',
    { ...usage, BilledCost },
  ]),
  ['ChargePeriodStart (type)', { ...usage, ChargePeriodStart: '2026-02-30T00:00:00Z' }],
  ['Tags (type)', { ...usage, Tags: 'team=ads' }],
];

/** Each row has every column, and fails only the check beside it. */
export const WRONG = [
  ...FREE_TEXT.flatMap((column) => [
    [column, { ...used, [column]: '' }],
    [column, { ...used, [column]: 'Not Applicable' }],
  ]),
  ['BillingCurrency', { ...usage, BillingCurrency: 'usd' }],
  ['BillingCurrency', { ...usage, BillingCurrency: 'ABC' }],
  ['ChargeCategory', { ...purchase, ChargeCategory: 'Refund' }],
  ['ChargeClass', { ...usage, ChargeClass: 'Regular' }],
  ['ChargeFrequency', { ...usage, ChargeFrequency: 'Usage-based' }],
  ['ServiceCategory', { ...usage, ServiceCategory: 'Database' }],
  ['PricingCategory', { ...usage, PricingCategory: 'On-Demand' }],
  ['CommitmentDiscountCategory', { ...used, CommitmentDiscountCategory: 'Cost' }],
  ['CommitmentDiscountStatus', { ...used, CommitmentDiscountStatus: 'Active' }],
  ['BillingPeriodEnd', { ...usage, BillingPeriodEnd: '2026-02-01T00:00:00Z' }],
  ['ChargePeriodEnd', { ...usage, ChargePeriodEnd: usage.ChargePeriodStart }],
  ['ListUnitPrice', { ...usage, ListUnitPrice: -0.1, ListCost: -0.3 }],
  ['ContractedUnitPrice', { ...usage, ContractedUnitPrice: -0.09, ContractedCost: -0.27 }],
  ['Tags', { ...usage, Tags: { cost: { center: 1 } } }],
  ['Tags', { ...usage, Tags: { teams: ['ads'] } }],

  ...[...PRICING, ...CONSUMED].map((name) => [`needs-${kebab(name)}`, { ...usage, [name]: null }]),
  ...PRICING.map((name) => [`needs-${kebab(name)}`, { ...purchase, [name]: null }]),
  ...PRICING.map((name) => ['tax-has-no-pricing', { ...tax, [name]: usage[name] }]),
  ...CONSUMED.map((name) => ['only-usage-is-consumed', { ...purchase, [name]: usage[name] }]),
  ['frequency-is-not-null', { ...usage, ChargeFrequency: null }],
  ['purchase-frequency', { ...purchase, ChargeFrequency: 'Usage-Based' }],

  ['list-cost-adds-up', { ...usage, ListCost: 300 }],
  ['list-cost-adds-up', { ...usage, ListCost: 0.300000005 }],
  ['contracted-cost-adds-up', { ...usage, ContractedCost: 0 }],
  ['credit-effective-cost', { ...credit, EffectiveCost: 0 }],
  ['credit-list-cost', { ...credit, ListCost: 0 }],
  ['credit-contracted-cost', { ...credit, ContractedCost: 0 }],

  ...named(/^CommitmentDiscount(?!Id)|^PricingCategory/).map((name) => [
    'commitment-needs-id',
    { ...usage, [name]: used[name] },
  ]),
  ['commitment-needs-category-and-type', { ...used, CommitmentDiscountCategory: null }],
  ['commitment-needs-category-and-type', { ...used, CommitmentDiscountType: null }],
  ['commitment-needs-status', { ...used, CommitmentDiscountStatus: null }],
  ['commitment-pricing-category', { ...used, PricingCategory: 'Standard' }],
  ['unused-commitment-is-usage', { ...prepayment, CommitmentDiscountStatus: 'Unused' }],
  ['commitment-is-the-resource', { ...prepayment, ResourceId: 'vm-1' }],
  ['commitment-is-the-resource', { ...unused, ResourceId: null, ResourceType: null }],
  ['used-commitment-names-resource', { ...used, ResourceId: 'plan-1' }],
  ['commitment-is-amortized', { ...prepayment, EffectiveCost: 0.27 }],

  ['type-needs-resource', { ...usage, ResourceId: null }],
  ['resource-needs-type', { ...usage, ResourceType: null }],
  ['zone-needs-region', { ...usage, RegionId: null, RegionName: null }],
];

export const INCOMPLETE = [
  ['region-columns', { ...regionless, RegionId: null, RegionName: undefined }],
  ['resource-columns', { ...usage, ResourceName: undefined }],
  ['sub-account-columns', { ...usage, SubAccountName: undefined }],
  ['consumed-columns', { ...usage, ConsumedUnit: undefined }],
  ...named(/^Commitment/).map((name) => ['commitment-columns', { ...usage, [name]: undefined }]),
];

export const ILL_ADVISED = [
  ['has-description', { ...usage, ChargeDescription: null }],
  ['has-frequency', { ...usage, ChargeFrequency: undefined }],
  ['not-only-spaces', { ...usage, ServiceName: '  ' }],
  ['unit-form', { ...usage, ConsumedUnit: 'hours' }],
  ...inUnits(['GB-Hour', 'GB/Hours', '1.5 GB', 'GB-Requests']).map((row) => ['unit-form', row]),
  ['unit-names', { ...usage, ConsumedUnit: 'Hrs' }],
  ...inUnits(['Gigabytes', 'Gibibyte-Hours', 'GBs', 'YB', 'GIB']).map((row) => ['unit-names', row]),
  ...inUnits(['HOURS', 'Hour', 'Request/Day', 'GB Per Query']).map((row) => ['unit-names', row]),
  ['negative-quantity', { ...usage, ConsumedQuantity: -3 }],
  ['name-repeats-id', { ...usage, ResourceName: usage.ResourceId }],
  ['region-id-and-name', { ...regionless, RegionId: null }],
  ['sub-account-name-needs-id', { ...usage, SubAccountId: null }],
];

export const MISSPELT = [
  ['BillingPeriodStart', { ...usage, BillingPeriodStart: '2026-03-01 00:00:00' }],
  ['BillingPeriodEnd', { ...usage, BillingPeriodEnd: '2026-04-01T00:00:00.000Z' }],
  ['ChargePeriodStart', { ...usage, ChargePeriodStart: '2026-03-14T10:00:00+01:00' }],
  ['ChargePeriodEnd', { ...usage, ChargePeriodEnd: '2026-03-14T10:00:00' }],
  ['no-plus-sign', { ...usage, BilledCost: '+333' }],
  ['no-plus-sign', { ...usage, EffectiveCost: '35.2E+7' }],
  ['custom-column-prefix', { ...usage, CostCenter: 'A1' }],
  ['custom-column-name', { ...usage, x_cost_center: 'A1' }],
  ['custom-column-name', { ...usage, [`x_${'A'.repeat(49)}`]: 'A1' }],
];
