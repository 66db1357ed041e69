import { expect, test } from 'vitest';
import { read } from '../support/read-files.js';
import { ofx } from '../support/statements.js';

/** Each is a type and an amount. */
const typed = (...entries) => ofx(...entries.map((one) => `<TRNTYPE>${one.replace(' ', '<TRNAMT>')}`));
const row = (name, amount, id = '') => `<TRNTYPE>OTHER<TRNAMT>${amount}<FITID>${id}<NAME>${name}`;

test.each([
  ['with no signs go by their types', ['CREDIT 9', 'DEBIT 4', 'FEE 1', 'DEP 2'], ['9', '-4', '-1', '2']],
  ['with signs keep them, also for a reversal', ['DEBIT 4', 'CREDIT 9', 'DEBIT -4'], ['4', '9', '-4']],
  ['that are all credits need no minus', ['CREDIT 9', 'XFER 1'], ['9', '1']],
])('amounts %s', async (_, entries, amounts) => {
  const { lines, faults } = await read(typed(...entries));
  expect([lines.map(({ amount }) => amount), faults]).toEqual([amounts, []]);
});

test.each([
  ['a transfer could go either way', ['XFER 5', 'DEBIT 4']],
  ['a cheque alone may have been paid in', ['CHECK 5']],
  ['every sign may be the wrong way round', ['DEBIT 4', 'CREDIT -9']],
])('unsigned debits are refused where %s', async (_, entries) => {
  await expect(read(typed(...entries))).rejects.toThrow(/has no minus/);
});

test.each([[['POS 5', 'CREDIT 1']], [['DEBIT 5', 'FEE -1']]])('the signs of %j are in doubt', async (entries) => {
  expect((await read(typed(...entries))).faults).toEqual([expect.stringMatching(/may be money out/)]);
});

test('a payment to a card is money in', async () => {
  expect(await read(typed('PAYMENT 5').replaceAll('STMTRS', 'CCSTMTRS'))).toMatchObject({ net: { BRL: '5.00' } });
});

test.each([
  ['without ids', '', ''],
  ['with ids', 'X', 'Y'],
])('balance rows %s are no entries, and prove the rest', async (_, first, last) => {
  const rows = [row('SALDO ANTERIOR', 50, first), row('Pix', -20, 'A'), row('Saldo disponível 02/03', 30, last)];
  for (const inOrder of [rows, rows.toReversed()])
    expect(await read(ofx(...inOrder))).toMatchObject({ net: { BRL: '-20.00' }, balanced: true, rejected: [] });
});

test('balance rows show a lost entry', async () => {
  const found = await read(ofx(row('Saldo anterior', 50), row('Pix', -20, 'A'), row('S A L D O', 25)));
  expect(found).toMatchObject({ entries: 1, balanced: false, faults: [expect.stringMatching(/“-5.00”/)] });
});

test('a payment is not taken for a balance in silence', async () => {
  const found = await read(ofx(row('Opening balance', 5, 'A'), row('New Balance', -1, 'B'), row('Saldo', 2, 'C')));
  expect(found).toMatchObject({ entries: 2, rejected: [{ content: 'A' }] });
});

test('a line has its payee, and its original amount where the rate gives that exactly', async () => {
  const converted = (rate) => `<TRNAMT>-55.00<ORIGCURRENCY><CURRATE>${rate}<CURSYM>USD</ORIGCURRENCY>`;
  const { lines } = await read(
    ofx(
      `${converted('5.5')}<PAYEE><NAME>Bob</PAYEE><BANKACCTTO><ACCTID>12</BANKACCTTO>`,
      converted('5.43'),
      converted(1),
    ),
  );
  expect(lines[0].details).toMatchObject({ account: '9', party: 'Bob', partyAccount: '12', payerCurrency: 'USD' });
  expect(lines.map(({ details }) => details.payerAmount)).toEqual(['-10.00', undefined, undefined]);
});
