import { expect, test } from 'vitest';
import { printable } from '../src/text.ts';

test.for(['\x1b[2J', 'a\nb', '\u202eevil', '\u2028', '\u{e0041}'])(
  'escapes %j as JSON would read it',
  (text) => {
    expect(printable(text)).toMatch(/^[ -~]+$/);
    expect(JSON.parse(`"${printable(text)}"`)).toBe(text);
  },
);
