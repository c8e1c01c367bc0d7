/** Tells the author of a rule which setting would let a field take a value that it refused. */
import { FIELD_FORMATS } from '@kafka-gatekeeper/crds';
import { isSpelled, type DecodedRecord, type Format, type Spelling } from '@kafka-gatekeeper/serde';

/** The formats that a time or a date could have besides its own, with the coarsest unit first. */
function otherFormats({ type, formats = ['rfc3339'] }: Spelling): Format[] {
  if (type !== 'timestamp' && type !== 'date') return [];
  return FIELD_FORMATS[type].filter((format) => !formats.includes(format));
}

function settingThatFits(
  fields: DecodedRecord,
  slot: number,
  declared: Spelling,
): string | undefined {
  const text = fields.read(slot, 'string') ?? '';
  const fits = (change: Partial<Spelling>): boolean =>
    isSpelled(fields, slot, { ...declared, ...change });
  const opening = declared.type === 'map' ? '{' : '[';
  const mayHoldJson = /^(map|list)$/.test(declared.type) && text.startsWith(opening);
  if (!declared.fromString && (mayHoldJson || fits({ fromString: true })))
    return 'fromString: true';
  // Most short words are valid base64, so only padding is taken as a sign of it.
  if (declared.type === 'decimal' && text.endsWith('=') && fits({ formats: ['base64'] })) {
    return 'formats: [base64], and its scale';
  }
  for (const format of otherFormats(declared)) {
    const setting = `${format} among its formats`;
    if (fits({ formats: [format] })) return setting;
    if (fits({ formats: [format], fromString: true })) return `${setting}, and fromString: true`;
  }
  return undefined;
}

export function spellingHint(
  fields: DecodedRecord,
  slot: number,
  declared: Spelling,
): string | undefined {
  const setting = settingThatFits(fields, slot, declared);
  return setting && `To accept a value written like this, give the field ${setting}`;
}
