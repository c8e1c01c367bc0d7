import { describe, expect, test } from 'vitest';
import { ctripValidator, outcomeOf, reasons } from './rules.ts';

describe('division', () => {
  const fields = [
    { name: 'N', type: 'int' },
    { name: 'L', type: 'list' },
  ];

  test.each([
    ['self.err / self.total < 0.5', 'fail'],
    ['self.err / 10 == 0.9 && 18 / self.total == 1.8 && N / self.total == 0.9', 'pass'],
    ['(self.err + 0) / N == 1 && -self.err / 2 == -4.5', 'pass'],
    ['math.abs(self.err) / 2 == 4.5 && math.greatest(self.err, 1) / 2 == 4.5', 'pass'],
    ['math.abs(self.err) * 2 == 18 && math.sign(self.err) == 1', 'pass'],
    ['L.all(item, item / 2 == 4.5) && L[0] / 2 == 4.5', 'pass'],
    ['N / 10 == 0 && int(self.err) / 10 == 0 && size(L) / 2 == 0', 'pass'],
    ['self.err / (self.total - 10) > 0', 'error'],
  ])('%s is a %s, however the numbers are written', (rule, expected) => {
    for (const nine of ['9', '9.0', '0.9e1']) {
      const record = `{"err":${nine},"total":10,"N":${nine},"L":[${nine}]}`;
      expect(outcomeOf(fields, rule, record), record).toBe(expected);
    }
  });

  test('a whole quotient keeps all its digits', () => {
    expect(
      outcomeOf(
        [],
        'self.n / 3 == 3002399751580331 && self.n / 1 % 2 == 1',
        '{"n":9007199254740993}',
      ),
    ).toBe('pass');
  });
});

describe("Ctrip's decimal", () => {
  const types = {
    A: 'decimal',
    B: 'Decimal',
    C: 'numeric',
    X: 'double',
    N: 'int',
    Gone: 'decimal',
  };
  const RECORD = '{"A":0.1,"B":0.2,"C":0.30,"X":0.2,"N":3,"u":0.2,"s":"a","l":[0.3]}';

  test.each([
    'A + B == C',
    'C - B == A && -A - B == -C',
    'A * 3 == C && C / 3 == A && C / A == 3',
    'A + 0.2 == 0.3 && C == 0.1 + 0.2',
    'A + X == C && A + self.u == C && C == self.u + 0.1',
    'A * N == C && A * double(N) == C && double(A) + double(B) == C',
    'A + B <= C && !(A + B > C) && A < N && A < X && A < self.u',
    'A + B in [0.3, 1] && A + B in [C] && A + B in self.l && A in [0.1, "a"]',
    'math.abs(A + B - C) == 0 && math.greatest(A, X, 0) + A == C',
    'math.round((A + 0.905) * 100) == 101 && math.floor(C / A) == 3 && int(C / A) == 3',
    '(N > 0 ? A : 0) + B == C && cel.bind(sum, A + B, sum == C)',
    '[A].all(each, each + B == C) && [1].map(each, A + B) == [0.3]',
    'string(A + B) == "0.3" && "%.2f".format([C]) == "0.30" && type(A) == double',
    'math.sqrt(A) < 1 && math.isFinite(A) && {"a": A}.a == 0.1',
    'B == self.u && A != self.s',
  ])('%s', (rule) => {
    expect(reasons(ctripValidator(types, rule)(RECORD))).toBe('valid');
    expect(reasons(ctripValidator(types, `!(${rule})`)(RECORD))).toBe('A:expression');
  });

  test.each([
    ['A == B', '{"A":0.3,"B":0.30000000000000001}', 'A:expression'],
    ['A == 12345678901234567.89', '{"A":12345678901234567.89}', 'valid'],
    ['A == -12345678901234567.89', '{"A":-12345678901234567.88}', 'A:expression'],
    ['A == self.u', '{"A":9007199254740993,"u":9007199254740993}', 'valid'],
    ['A > 0', '{"A":1e-400}', 'valid'],
    ['A > 0', '{"A":"1"}', 'A:type'],
    ['A + 1 > 0', '{"A":1e999999999}', 'valid'],
    ['int(A) > 0', '{"A":1e999999999}', 'A:error'],
    ['A / B > 0', '{"A":1,"B":0}', 'A:error'],
    ['Gone + A > 9', '{"A":1}', 'valid'],
    ['Gone == 0 || A > 9', '{"A":1}', 'A:expression'],
  ])('%s on %s is %s', (rule, value, expected) => {
    expect(reasons(ctripValidator(types, rule)(value))).toBe(expected);
  });
});
