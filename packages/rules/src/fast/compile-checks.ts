import { Kind, type FastRecord } from '@kafka-gatekeeper/serde';
import type { BoundField } from '../engine/bind-inputs.ts';
import type { Check } from '../engine/compile-rule.ts';
import type { RuleChecker } from '../engine/rule-checker.ts';
import { FunctionBuilder, js } from './code.ts';
import { ExpressionCompiler, NotCovered } from './compile-expression.ts';
import { isInSlots, SlotCode } from './slot-code.ts';

/**
 * Generated code calls one of these methods for each check that fails, is skipped or is undecided.
 */
export interface CheckListener {
  isFalse(check: Check): void;
  isUnknown(check: Check): void;
  /** The generated code cannot handle this case, so the reference evaluator must run the check. */
  undecided(check: Check): void;
}

/** Runs `write`, and takes back the code that it emitted if it meets something that is not covered. */
function ifCovered(out: FunctionBuilder, write: () => void): void {
  out.attempt(() => {
    try {
      write();
      return true;
    } catch (error) {
      if (error instanceof NotCovered) return false;
      throw error;
    }
  });
}

/** Emits the code that goes on only if a declared field is there, and has its type. */
function emitField(
  out: FunctionBuilder,
  slots: SlotCode,
  field: BoundField,
  optional: boolean,
): void {
  if (!isInSlots(field)) throw new NotCovered();
  const { slot, declared, parents, indexedLists } = field;
  if (declared!.nullable) out.emit(js`if (${slots.is(slot, Kind.Null)}) break check;`);
  if (optional) {
    out.emit(js`if (!${slots.present(slot)}) {`);
    for (const parent of parents) {
      const isWrong = js`${slots.present(parent.slot)} && !${slots.is(parent.slot, Kind.Map)}`;
      out.emit(js`if (${isWrong}) break reference;`);
    }
    for (const list of indexedLists) {
      out.emit(js`if (${slots.is(list.slot, Kind.List)}) break reference;`);
    }
    out.emit(js`break check; }`);
  }
  out.emit(js`if (!${slots.isKnownToBe(slot, declared!)}) break reference;`);
}

/** Generates one function that runs all the checks of a rule on the record decoded last. */
export function compileChecks(
  { rule, binding: { inputs } }: RuleChecker,
  record: FastRecord,
  checkListener: CheckListener,
): () => void {
  const out = new FunctionBuilder();
  const slots = new SlotCode(out, record);
  const listener = out.constant(checkListener);

  for (const check of rule.checks) {
    const { field, closed, condition } = check;
    const subject = out.constant(check);
    out.emit(js`check: { reference: {`);
    ifCovered(out, () => {
      if (field) emitField(out, slots, inputs[field.input] as BoundField, field.optional);
      if (closed) return;
      ifCovered(out, () => {
        const compiler = new ExpressionCompiler(out, slots, inputs, js`unknown`);
        out.emit(js`unknown: {`);
        const holds = condition ? compiler.scalar(condition.expr) : js`true`;
        out.emit(js`if (!${holds}) ${listener}.isFalse(${subject}); break check; }`);
        out.emit(js`${listener}.isUnknown(${subject}); break check;`);
      });
    });
    out.emit(js`} ${listener}.undecided(${subject}); }`);
  }
  return out.build();
}

/**
 * Generates the function that says whether a rule's `when` takes in the record decoded last. It
 * gives undefined if the reference evaluator must say.
 */
export function compileWhen(
  { rule, binding: { inputs } }: RuleChecker,
  record: FastRecord,
): (() => boolean | undefined) | undefined {
  const { when } = rule;
  if (when === undefined) return undefined;
  const out = new FunctionBuilder();
  const compiler = new ExpressionCompiler(out, new SlotCode(out, record), inputs, js`reference`);
  out.emit(js`reference: {`);
  ifCovered(out, () => out.emit(js`return ${compiler.scalar(when.expr)};`));
  out.emit(js`}`);
  return out.build<boolean | undefined>();
}
