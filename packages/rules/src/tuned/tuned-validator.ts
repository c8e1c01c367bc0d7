/**
 * The validator that the proxy runs: the WebAssembly scanner, then generated code. Both know only
 * the common cases. They pass a record, or one check of it, to the reference whenever in doubt, so
 * that every message and every rare case exists once.
 */
import type { Check } from '../engine/compile-rule.ts';
import type { RecordInputs } from '../engine/record-inputs.ts';
import { countSkip, expressionFinding } from '../engine/rule-judge.ts';
import type { Finding, RuleJudge } from '../engine/rule-judge.ts';
import { ScannedRecord } from '../engine/scanned-record.ts';
import { invalidVerdict, jsonStart, toViolations } from '../engine/validator.ts';
import type { Validator } from '../engine/validator.ts';
import { Kind } from '../json/spans.ts';
import type { RecordView, SkipCounts, Verdict, Violation } from '../verdict.ts';
import { compileJudge } from './compile-judge.ts';
import type { Outcomes } from './compile-judge.ts';
import { WasmScanner } from './wasm-scanner.ts';

class TunedJudge implements Outcomes {
  readonly reference: RuleJudge;
  readonly #scanner: WasmScanner;
  readonly #fields: ScannedRecord;
  readonly #run: () => void;
  #record: RecordView | undefined;
  #topic = '';
  #inputs: RecordInputs | undefined;
  #findings: Finding[] | undefined;
  #skipped: SkipCounts | undefined;

  constructor(reference: RuleJudge, scanner: WasmScanner) {
    this.reference = reference;
    this.#scanner = scanner;
    this.#fields = new ScannedRecord(scanner);
    this.#run = compileJudge(reference, scanner, this.#fields, this);
  }

  judge(record: RecordView, topic: string, skipped: SkipCounts | undefined): Finding[] | undefined {
    this.#skipped = skipped;
    this.#record = record;
    this.#topic = topic;
    this.#findings = undefined;
    this.#run();
    this.#record = this.#inputs = this.#skipped = undefined;
    return this.#findings;
  }

  isFalse(check: Check): void {
    (this.#findings ??= []).push(expressionFinding(check));
  }

  isUnknown(check: Check): void {
    countSkip(check, this.#skipped);
  }

  undecided(check: Check): void {
    this.#inputs ??= this.reference.begin(this.#fields, this.#record!, this.#topic);
    const finding = this.reference.runCheck(check, this.#fields, this.#inputs, this.#skipped);
    if (finding !== undefined) (this.#findings ??= []).push(finding);
  }

  owner(record: RecordView): string {
    const slot = this.reference.ownerSlot;
    if (slot < 0 || this.#fields.kind(slot) !== Kind.String || this.#scanner.isEscaped(slot)) {
      return this.reference.owner(record, this.#fields);
    }
    return this.#scanner.string(slot) || this.reference.defaultOwner;
  }
}

export class TunedValidator {
  readonly #reference: Validator;
  readonly #scanner: WasmScanner;
  readonly #table: Buffer | undefined;
  readonly #judges: readonly TunedJudge[];
  readonly #valid = { owner: '', violations: [], action: 'Observe' as const };

  constructor(reference: Validator, scanner: WasmScanner) {
    const timestamps = reference.judges
      .flatMap(({ inputs }) => inputs)
      .filter(({ input }) => 'path' in input && input.declared === 'timestamp');
    this.#reference = reference;
    this.#scanner = scanner;
    this.#table = scanner.buildTable(reference.tree, new Set(timestamps.map(({ slot }) => slot)));
    this.#judges = reference.judges.map((judge) => new TunedJudge(judge, scanner));
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): Verdict {
    if (!this.#scan(record)) return this.#reference.validate(record, topic, skipped);
    let violations: Violation[] | undefined;
    for (const judge of this.#judges) {
      const findings = judge.judge(record, topic, skipped);
      if (findings === undefined) continue;
      (violations ??= []).push(
        ...toViolations(findings, judge.reference.rule, judge.owner(record)),
      );
    }
    if (violations !== undefined) return invalidVerdict(violations);
    this.#valid.owner = this.#judges[0]!.owner(record);
    return this.#valid;
  }

  #scan(record: RecordView): boolean {
    if (this.#table === undefined || record.valueLength <= 0) return false;
    const end = record.valueStart + record.valueLength;
    return this.#scanner.scan(this.#table, record.bytes, jsonStart(record), end);
  }
}

let scanner: WasmScanner | undefined;
let available = true;

/** Falls back to the reference where Node.js runs without WebAssembly or code generation. */
export function tune(reference: Validator): Pick<Validator, 'validate'> {
  if (!available) return reference;
  try {
    return new TunedValidator(reference, (scanner ??= new WasmScanner()));
  } catch (error) {
    available = scanner !== undefined && !(error instanceof EvalError);
    process.emitWarning(`records are validated on the slow path: ${(error as Error).message}`);
    return reference;
  }
}
