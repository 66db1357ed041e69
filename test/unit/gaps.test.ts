import fc from 'fast-check';
import { expect, test } from 'vitest';
import { datesFrom } from '../../src/calendar/dates.js';
import { holesIn } from '../../src/reconcile/coverage/gaps.js';

const march = (day) => `2026-03-${String(day).padStart(2, '0')}`;
const on = (day, opening, closing) => ({ date: march(day), currency: 'EUR', opening, closing });
const holes = (history, through, isDue = () => true) =>
  holesIn({ excuses: [], ...history }, march(through), isDue).map(
    ({ from, to }) => `${+from.slice(8)}-${+to.slice(8)}`,
  );

test.each([
  ['after the last statement', { statements: [on(2, '0', '5')] }, ['3-6']],
  ['between two whose balances differ', { statements: [on(2, '0', '5'), on(6, '7', '9')] }, ['3-5']],
  ['between two that have no balances', { statements: [on(2), on(6)] }, ['3-5']],
  ['none between two that follow on', { statements: [on(2, '0', '5'), on(6, '5', '9')] }, []],
  ['none if a later statement follows on', { statements: [on(2, '0', '5'), on(9, '5', '9')] }, []],
  ['before the first, for a named account', { statements: [on(6, '0', '5')], expectedFrom: march(2) }, ['2-5']],
  [
    'around the days that are excused',
    { statements: [on(2)], excuses: [{ from: march(4), to: march(5) }] },
    ['3-3', '6-6'],
  ],
  ['none after the account has ended', { statements: [on(2)], excuses: [{ from: march(3) }] }, []],
  ['again once an ended account is back', { statements: [on(2), on(5)], excuses: [{ from: march(3) }] }, ['6-6']],
])('holes: %s', (_, history, expected) => {
  expect(holes(history, 6)).toEqual(expected);
});

test('without balances, the holes are exactly the days that are due and have no statement', () => {
  const days = fc.uniqueArray(fc.integer({ min: 1, max: 20 }));
  fc.assert(
    fc.property(days, days, (sent, holidays) => {
      const isDue = (date) => !holidays.map(march).includes(date);
      const found = holesIn(
        { statements: sent.map((day) => on(day)), excuses: [], expectedFrom: march(1) },
        march(15),
        isDue,
      );
      const lacking = datesFrom(march(1), march(15)).filter((date) => isDue(date) && !sent.map(march).includes(date));
      expect(found.flatMap(({ from, to }) => datesFrom(from, to)).filter(isDue)).toEqual(lacking);
    }),
  );
});
