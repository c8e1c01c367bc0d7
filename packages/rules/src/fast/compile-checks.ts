import type { FastRecord } from '@kafka-gatekeeper/serde';
import type { Check } from '../engine/compile-rule.ts';
import type { RuleChecker } from '../engine/rule-checker.ts';
import { FunctionBuilder, js } from './code.ts';
import { ExpressionCompiler, NotCovered } from './compile-expression.ts';
import { SlotCode } from './slot-code.ts';

/**
 * Generated code calls one of these methods for each check that fails, is skipped or is undecided.
 */
export interface CheckListener {
  isFalse(check: Check): void;
  isUnknown(check: Check): void;
  /** The generated code cannot handle this case, so the reference evaluator must run the check. */
  undecided(check: Check): void;
}

/** Generates one function that runs all the checks of a rule on the record decoded last. */
export function compileChecks(
  { rule, inputs }: RuleChecker,
  record: FastRecord,
  checkListener: CheckListener,
): () => void {
  const out = new FunctionBuilder();
  const slots = new SlotCode(out, record);
  const listener = out.constant(checkListener);

  for (const check of rule.checks) {
    const { field, condition } = check;
    const subject = out.constant(check);
    out.emit(js`check: { reference: {`);
    if (field !== undefined) {
      const { slot } = inputs[field.input]!;
      if (field.optional) out.emit(js`if (!${slots.present(slot)}) break check;`);
      out.emit(js`if (!${slots.isKnownToBe(slot, field.type)}) break reference;`);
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
