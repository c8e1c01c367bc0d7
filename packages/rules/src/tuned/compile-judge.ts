import type { Check } from '../engine/compile-rule.ts';
import type { RuleJudge } from '../engine/rule-judge.ts';
import type { ScannedRecord } from '../engine/scanned-record.ts';
import { FunctionBuilder, js } from './code.ts';
import { ExpressionCompiler, NotCovered } from './compile-expression.ts';
import { SlotCode } from './slot-code.ts';
import type { WasmScanner } from './wasm-scanner.ts';

/** Hears of each check that the generated code did not find to hold, in order. */
export interface Outcomes {
  isFalse(check: Check): void;
  isUnknown(check: Check): void;
  /** The reference must run this check. */
  undecided(check: Check): void;
}

/** One function that runs all the checks of a rule on the record that the scanner saw last. */
export function compileJudge(
  { rule, inputs }: RuleJudge,
  scanner: WasmScanner,
  fields: ScannedRecord,
  outcomes: Outcomes,
): () => void {
  const out = new FunctionBuilder();
  const slots = new SlotCode(out, scanner, fields);
  const listener = out.constant(outcomes);

  for (const check of rule.checks) {
    const { field, condition } = check;
    const subject = out.constant(check);
    out.emit(js`check: { general: {`);
    if (field !== undefined) {
      const { slot } = inputs[field.input]!;
      if (field.optional) out.emit(js`if (!${slots.present(slot)}) break check;`);
      out.emit(js`if (!${slots.surely(slot, field.type)}) break general;`);
    }
    out.attempt(() => {
      try {
        const compiler = new ExpressionCompiler(out, slots, inputs, js`unknown`);
        out.emit(js`unknown: {`);
        const holds = condition ? compiler.scalar(condition.expr) : js`true`;
        out.emit(js`if (!${holds}) ${listener}.isFalse(${subject}); break check; }`);
        out.emit(js`${listener}.isUnknown(${subject}); break check;`);
        return true;
      } catch (error) {
        if (error instanceof NotCovered) return false;
        throw error;
      }
    });
    out.emit(js`} ${listener}.undecided(${subject}); }`);
  }
  return out.build();
}
