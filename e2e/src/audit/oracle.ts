/**
 * Compares the audit's verdicts with the truth, offset by offset. It uses none of the product's
 * code.
 */
import type { OffsetSpan, Truth } from './truth.ts';

export interface ShownRange extends OffsetSpan {
  verdict: string;
  reason?: string;
}

export interface ShownFinding extends ShownRange {
  topic: string;
  partition: number;
  group: string | null;
  state: string;
}

/** The answers of the auditor's routes `partitions` and `findings`. */
export interface ShownAudit {
  partitions: {
    topic: string;
    partition: number;
    groups: { group: string; ranges: ShownRange[] }[];
  }[];
  findings: ShownFinding[];
}

export type Rule =
  /** The offset is `complete` or `delivered`, but no application was handed it. */
  | 'false proof'
  /** The offset is in a finding, but the group consumed it or never passed over it. */
  | 'false finding'
  /** The group passed over the offset, but it has the wrong verdict, or no open finding. */
  | 'not named'
  /** The offset is `unverifiable` or `delivered`, but no evidence about it was destroyed. */
  | 'needless doubt'
  /** The offset has no verdict, or is still `pending`. */
  | 'not judged';

export interface Breach extends OffsetSpan {
  topic: string;
  partition: number;
  group: string;
  rule: Rule;
  said: string;
}

const FINDINGS = ['skipped', 'lost', 'corrupt'];

const holds = ({ begin, end }: OffsetSpan, offset: number): boolean =>
  begin <= offset && offset < end;

function nameOf(range: ShownRange | undefined): string {
  if (!range) return 'nothing';
  return range.reason ? `${range.verdict} ${range.reason}` : range.verdict;
}

function checkProof(truth: Truth, offset: number, range: ShownRange): Rule | undefined {
  if (!truth.isOwed(offset)) return undefined;
  if (!truth.handed.has(offset)) return 'false proof';
  const passedOver = truth.gaps.some((gap) => holds(gap, offset));
  if (passedOver && !truth.consumed.has(offset)) return 'not named';
  const lacksHash = range.verdict === 'delivered';
  if (lacksHash && !truth.unhashed.some((span) => holds(span, offset))) return 'needless doubt';
  return undefined;
}

function checkDoubt(truth: Truth, offset: number, { reason = '' }: ShownRange): Rule | undefined {
  if (truth.excuses.some((it) => holds(it, offset) && it.reasons.includes(reason)))
    return undefined;
  return truth.gaps.some((gap) => holds(gap, offset)) ? 'not named' : 'needless doubt';
}

function checkLoss(
  truth: Truth,
  offset: number,
  range: ShownRange,
  findings: ShownFinding[],
): Rule | undefined {
  const gaps = truth.gaps.filter((gap) => holds(gap, offset));
  if (gaps.length === 0 || truth.consumed.has(offset)) return 'false finding';
  const rightName = gaps.some(({ name }) => name === nameOf(range));
  const alerts = findings.some((it) => it.state === 'open' && holds(it, offset));
  return rightName && alerts ? undefined : 'not named';
}

function checkOffset(
  truth: Truth,
  offset: number,
  range: ShownRange | undefined,
  findings: ShownFinding[],
): Rule | undefined {
  // A finding that came and went was still an alarm.
  const alarmed = findings.some((finding) => holds(finding, offset));
  if (alarmed && !truth.gaps.some((gap) => holds(gap, offset))) return 'false finding';
  if (!range || range.verdict === 'pending') {
    return holds({ begin: truth.start, end: truth.end }, offset) ? 'not judged' : undefined;
  }
  if (range.verdict === 'unverifiable') return checkDoubt(truth, offset, range);
  if (FINDINGS.includes(range.verdict)) return checkLoss(truth, offset, range, findings);
  return checkProof(truth, offset, range);
}

export function rangesOf({ topic, partition, group }: Truth, audit: ShownAudit): ShownRange[] {
  const view = audit.partitions.find((it) => it.topic === topic && it.partition === partition);
  return view?.groups.find((it) => it.group === group)?.ranges ?? [];
}

/** The runs of offsets about which the audit breaks a rule. */
export function checkAudit(truth: Truth, audit: ShownAudit): Breach[] {
  const { topic, partition, group } = truth;
  const ranges = rangesOf(truth, audit);
  const findings = audit.findings
    .filter((it) => it.topic === topic && it.partition === partition)
    .filter((it) => (it.group ?? group) === group && FINDINGS.includes(it.verdict));
  const end = Math.max(truth.end, ...[...ranges, ...findings].map((it) => it.end));

  const breaches: Breach[] = [];
  let range: ShownRange | undefined;
  for (let offset = 0; offset < end; offset++) {
    if (!range || !holds(range, offset)) range = ranges.find((it) => holds(it, offset));
    const rule = checkOffset(truth, offset, range, findings);
    if (!rule) continue;
    const said = nameOf(range);
    const last = breaches.at(-1);
    if (last?.end === offset && last.rule === rule && last.said === said) last.end++;
    else breaches.push({ topic, partition, group, begin: offset, end: offset + 1, rule, said });
  }
  return breaches;
}

export function describeBreach(breach: Breach): string {
  const { topic, partition, group, begin, end, rule, said } = breach;
  return `${group} on ${topic}-${partition} [${begin}, ${end}): ${rule}, the audit says ${said}`;
}

/** `query` narrows both routes, as in `?topic=costs`. */
export async function fetchAudit(auditorUrl: string, query = ''): Promise<ShownAudit> {
  async function get(route: string): Promise<ShownAudit> {
    const response = await fetch(`${auditorUrl}/api/v1/audit/${route}${query}`);
    if (!response.ok) throw new Error(`The auditor's ${route} answered ${response.status}`);
    return (await response.json()) as ShownAudit;
  }
  const { partitions } = await get('partitions');
  const { findings } = await get('findings');
  return { partitions, findings };
}
