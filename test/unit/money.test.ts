import fc from 'fast-check';
import { expect, test } from 'vitest';
import { areEqual, formatAmount, negate, sum } from '../../src/money/amount.js';

const decimal = (units, scale) => {
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
};
const parts = fc.tuple(fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }), fc.integer({ min: 0, max: 8 }));

test('a sum of amounts with any number of digits is exact', () => {
  fc.assert(
    fc.property(fc.array(parts), (list) => {
      const expected = list.reduce((total, [units, scale]) => total + units * 10n ** BigInt(8 - scale), 0n);
      expect(sum(['0.00000000', ...list.map(([units, scale]) => decimal(units, scale))])).toBe(decimal(expected, 8));
    }),
  );
});

test('formatting never changes the value', () => {
  fc.assert(
    fc.property(parts, fc.constantFrom('EUR', 'JPY', 'KWD'), ([units, scale], currency) => {
      expect(areEqual(formatAmount(decimal(units, scale), currency), decimal(units, scale))).toBe(true);
    }),
  );
});

test.each([
  ['0.1', 'EUR', '0.10'],
  ['10.5000', 'EUR', '10.50'],
  ['10.005', 'EUR', '10.005'],
  ['4800.00', 'JPY', '4800'],
  ['1', 'KWD', '1.000'],
  ['5', 'IDR', '5.00'],
  ['5', 'ITL', '5'],
  ['5', 'DEM', '5.00'],
  [negate('0.00'), 'EUR', '0.00'],
])('%s %s is written %s', (amount, currency, written) => {
  expect(formatAmount(amount, currency)).toBe(written);
});

test.each(['NaN', 'Infinity', '1e3', '1,5'])('%s is never added as if it were an amount', (text) => {
  expect(() => sum([text])).toThrow(RangeError);
});
