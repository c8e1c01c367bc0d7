/** Loaded ahead of the auditor's source. Its ledger then throws after a certain acknowledgement. */
import { Ledger } from '@kafka-gatekeeper/ledger';

// oxlint-disable-next-line typescript/unbound-method
const { apply } = Ledger.prototype;

Ledger.prototype.apply = function (at, parsed) {
  const outcome = apply.call(this, at, parsed);
  const report = 'report' in parsed ? parsed.report : undefined;
  if (report?.kind === 'acknowledgement' && report.note === 'fail')
    throw new Error('a planted bug');
  return outcome;
};
