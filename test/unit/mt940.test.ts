import { expect, test } from 'vitest';
import { read } from '../support/read-files.js';
import { mt940 } from '../support/statements.js';

const lineOf = async (mark, ...rest) =>
  (await read(mt940('0,', '0,', `:61:260302${mark}10,NTRFNONREF`, ...rest))).lines[0];

const WITHOUT_TAG_20 = [
  ...mt940('0,', '1,', ':61:260302C1,NTRFA').slice(1),
  ...mt940('1,', '3,', ':61:260303C2,NTRFB').slice(1),
];

test('statements need no :20:', async () => {
  expect(await read(['BANKNL2A', '940', ...WITHOUT_TAG_20])).toMatchObject({ entries: 2, balanced: true, faults: [] });
});

test('statements without :20: are refused when cut off', async () => {
  await expect(read(WITHOUT_TAG_20.slice(0, 8))).rejects.toThrow(/cut off/);
});

test("a balance without a currency has the statement's, or else that of the setting", async () => {
  const file = (opening) => [':20:S', ':25:1', `:60F:C260302${opening}`, ':61:260302D3,NTRFA', ':62F:D2603022,'];
  expect(await read(file('EUR1,'))).toMatchObject({ net: { EUR: '-3.00' }, balanced: true });
  expect(await read(file('1,'), { currency: 'CHF' })).toMatchObject({ net: { CHF: '-3.00' }, balanced: true });
  await expect(read(file('1,'))).rejects.toThrow(/set `currency`/);
});

test.each([
  ['/EREF/26/INV/7//CNTP/NL01/BANKNL2A/Ann///', '26/INV/7'],
  ['/TRTP/SEPA/EREF/RE/2026/ABCD/1/REMI/Thanks', 'RE/2026/ABCD/1'],
  ['/NAME/Ann/EREF/A/BCD/1', 'A/BCD/1'],
  ['/EREF/A-1//WXYZ/other/', 'A-1'],
  ['/EREF/A-\n1/', 'A-1'],
  [`/NAME/${'x'.repeat(51)}/EREF/A-   \n1/`, 'A-1'],
  ['166?00GUTSCHRIFT?20EREF+26/INV/7?21SVWZ+Danke', '26/INV/7'],
  ['166?20EREF+A-8?21Vielen Dank?32Ann', 'A-8'],
  ['166?20EREF+1234567890123456789012?21345?22Vielen Dank', '1234567890123456789012345'],
])('the end-to-end reference in %j is %s', async (information, reference) => {
  expect(await lineOf('C', `:86:${information}`)).toMatchObject({ reference });
});

test('a reference with a character that could not be decoded is not used', async () => {
  expect(await lineOf('C', ':86:/EREF/R\ufffdF-1/')).toMatchObject({ reference: '' });
});

test.each([
  ['C', '166?20Danke?31DE01?32Ann Ander?33son', 'Ann Anderson', 'DE01'],
  ['C', '/EREF/1//CNTP/NL01/BANKNL2A/Ann/Delft//REMI/USTD//Thanks/', 'Ann', 'NL01'],
  ['C', '/IBAN/NL01/BIC/BANKNL2A/NAME/Ann A/S/REMI/x/ORDP//ID/7', 'Ann A/S', 'NL01'],
  ['C', '/BENM//NAME/Shop/ORDP//NAME/Ann/IBAN/NL01/ULTD//NAME/Cy', 'Ann', 'NL01'],
  ['D', '/ORDP/Shop/BENM/Bob/REMI/x', 'Bob', undefined],
  ['RC', '/ORDP/Ann/BENM/Shop', 'Ann', undefined],
  ['C', '/BENM//NAME/Shop', undefined, undefined],
])('the other side of %s %s is %s', async (mark, information, party, partyAccount) => {
  expect((await lineOf(mark, `:86:${information}`)).details).toMatchObject({ party, partyAccount });
});

test.each([
  [['/OCMT/USD11,5//CHGS/EUR0,50/'], { payerAmount: '-11.5', payerCurrency: 'USD', fee: '0.50', net: '-10' }],
  [[':86:Rent /OCMT/JPY1600,/CHGS/JPY5,'], { payerAmount: '-1600', payerCurrency: 'JPY', fee: undefined }],
  [[':86:109?20EREF+A?21OAMT+7,?2200?23SVWZ+1 Retoure'], { payerAmount: '-7.00', payerCurrency: 'EUR' }],
])('%j gives the original amount and the fee', async (rest, details) => {
  expect(await lineOf('D', ...rest)).toMatchObject({ amount: '-10', details });
});

test('a statement that is there twice counts once, even if its entries cancel out', async () => {
  const swept = mt940('0,', '0,', ':61:260302C5,NTRFA', ':61:260302C5,NTRFA', ':61:260302D10,NTRFB');
  expect(await read([...swept, ...swept])).toMatchObject({ entries: 3, faults: [] });
});
