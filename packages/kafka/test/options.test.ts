import { expect, test } from 'vitest';
import { parseAddress } from '../src/index.ts';

test('an address is HOST:PORT, with brackets for IPv6', () => {
  expect(parseAddress(' [::1]:9092')).toEqual({ host: '::1', port: 9092 });
  for (const text of [
    'kafka',
    'kafka:',
    ':9092',
    'kafka:70000',
    'PLAINTEXT://kafka:9092',
    '::1:9092',
  ]) {
    expect(() => parseAddress(text)).toThrow('is not HOST:PORT');
  }
});
