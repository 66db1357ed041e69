import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../src/base/errors.js';
import { inspect } from '../support/read-files.js';
import { checkCase } from '../support/tables.js';

const HEADER = 'reference,amount,currency';

const CASES = [
  {
    name: 'identical rows are two payments',
    file: [HEADER, 'TOLL,-6.25,EUR', 'TOLL,-6.25,EUR'],
    gives: { entries: 2, net: { EUR: '-12.50' } },
  },
  {
    name: 'a dot groups thousands where another row shows a decimal comma',
    file: ['reference;amount;currency', 'A;-7.000;EUR', 'B;-12,50;EUR'],
    gives: { net: { EUR: '-7012.50' } },
  },
  {
    name: 'nothing in the file tells 1.234 from 1234',
    file: ['reference;amount;currency', 'A;1.234;KWD'],
    refuses: /decimal/i,
  },
  { name: 'a typographic minus is a minus', file: [HEADER, 'A,\u221245.00,EUR'], gives: { net: { EUR: '-45.00' } } },
  {
    name: 'accountants write negatives in brackets',
    file: [HEADER, 'A,"(1,200.50)",USD', 'B,200.00,USD'],
    gives: { net: { USD: '-1000.50' } },
  },
  {
    name: 'each currency has its own digits',
    file: [HEADER, 'A,4800,JPY', 'B,1.005,KWD', 'C,0.1,eur', 'D,0.2,EUR'],
    gives: { net: { JPY: '4800', KWD: '1.005', EUR: '0.30' } },
  },
  {
    name: 'amounts beyond a float stay exact',
    file: [HEADER, 'A,90071992547409.93,IDR', 'B,0.02,IDR'],
    gives: { net: { IDR: '90071992547409.95' } },
  },
  {
    name: 'debit and credit columns',
    file: ['Reference,Debit,Credit,Currency', 'A,5.00,,GBP', 'B,,20.00,GBP'],
    gives: { net: { GBP: '15.00' } },
  },
  {
    name: 'a title, empty rows and a header in capitals',
    file: ['Settlement report', '', ' REFERENCE , Amount ,CURRENCY', 'A,1.00,EUR', ',,', '', 'B,2.00,EUR'],
    gives: { entries: 2, net: { EUR: '3.00' }, rejected: 0 },
  },
  {
    name: 'a total row is a check, not a payment',
    file: [HEADER, 'A,10.00,EUR', 'B,20.00,EUR', 'Total,30.00,EUR'],
    gives: { entries: 2, net: { EUR: '30.00' } },
  },
  {
    name: 'saved by Excel as Unicode text',
    encoding: 'utf16le',
    newline: '\r\n',
    file: ['\ufeffreference\tamount\tcurrency', 'Zoë-1\t3.50\tEUR'],
    gives: { entries: 1, net: { EUR: '3.50' } },
  },
  {
    name: 'a line break inside quotes',
    file: [`${HEADER},description`, 'A,1.00,EUR,"first', 'second"', 'B,2.00,EUR,plain'],
    gives: { entries: 2, net: { EUR: '3.00' } },
  },
  {
    name: 'an unreadable line is set aside',
    file: [HEADER, 'A,1.00,EUR', 'B,n/a,EUR', 'C,2.00,EUR'],
    gives: { entries: 2, net: { EUR: '3.00' }, rejected: 1 },
  },
  {
    name: 'an open quote does not swallow the rest',
    file: [`${HEADER},description`, 'A,1.00,EUR,"oops', 'B,2.00,EUR,x', 'C,3.00,EUR,y'],
    refuses: /quote/i,
  },
  { name: 'no amount column', file: ['reference,currency', 'A,EUR'], refuses: /amount/i },
  { name: 'a file of no bytes is a failed download, not a quiet day', file: [], refuses: /empty/i },

  {
    name: 'one accent in Windows-1252',
    encoding: 'latin1',
    file: [HEADER, 'Zoë,1.00,EUR'],
    gives: { firstLines: [{ reference: 'Zoë' }] },
  },
  { name: 'old Mac line ends', newline: '\r', file: [HEADER, 'A,1.00,EUR', 'B,2.00,EUR'], gives: { entries: 2 } },
  {
    name: 'a separator hint and pipes',
    file: ['sep=|', 'Ref|Amount|Ccy', 'A|1,5|EUR'],
    gives: { net: { EUR: '1.50' } },
  },
  {
    name: 'a title with a stray quote and a summary',
    file: ['Report "March', 'Amount,3.00', HEADER, 'A,3.00,EUR'],
    gives: { firstLines: [{ line: 4 }] },
  },
  {
    name: 'lines are counted through quoted breaks',
    file: [`${HEADER},memo`, 'A,1.00,EUR,"x', 'y"', '', 'B,,EUR,z'],
    gives: { rejectedLines: [{ line: 5, reason: 'the amount is empty' }] },
  },
  {
    name: 'an exponent is set aside',
    file: [HEADER, 'A,1.23E+11,IDR'],
    gives: { entries: 0, rejectedLines: [{ reason: expect.stringMatching(/spreadsheet rounded/) }] },
  },
  {
    name: 'a reference that a spreadsheet rounded is set aside',
    file: [HEADER, '4.11111E+15,1.00,EUR'],
    gives: { entries: 0, rejected: 1 },
  },
  {
    name: 'an unquoted comma shifts the fields',
    file: ['reference,currency,amount,memo', 'A,EUR,1,50,', 'B,EUR,2.00,', 'C,EUR,3.00,'],
    gives: { net: { EUR: '5.00' }, rejectedLines: [{ line: 2, reason: expect.stringMatching(/too many fields/) }] },
  },
  {
    name: 'a separator after every record',
    file: [HEADER, 'A,1.00,EUR,', 'B,2.00,EUR,'],
    gives: { entries: 2, rejected: 0 },
  },
  { name: 'a cut-off last line', file: [HEADER, 'A,1.00,EUR', 'B,2'], gives: { entries: 1, rejected: 1 } },
  {
    name: 'too many unreadable lines',
    file: [HEADER, ...Array(101).fill('A,x,EUR')],
    refuses: /more than 100 unreadable.*line 2.*rejectLimit/,
  },
  {
    name: 'as many unreadable lines as allowed',
    file: [HEADER, ...Array(100).fill('A,x,EUR')],
    gives: { rejected: 100 },
  },
  {
    name: 'the deciding cell is far down',
    file: ['ref;amount;ccy', ...Array(9000).fill('PAYMENT;1.000;EUR'), 'B;0,50;EUR'],
    gives: { net: { EUR: '9000000.50' } },
  },
  {
    name: 'two decimal marks in one file',
    file: ['ref;amount;ccy', 'A;1.50;EUR', 'B;2,50;EUR'],
    refuses: /line 2.*line 3.*decimal/,
  },
  {
    name: '`decimal` decides between two marks',
    options: { decimal: ',' },
    file: ['ref;amount;ccy', 'A;1.234;KWD', 'B;2.5;KWD'],
    gives: { net: { KWD: '1234.000' }, rejected: 1 },
  },
  {
    name: 'commas between fields and a three-digit currency agree',
    file: [HEADER, 'A,1.234,KWD'],
    gives: { net: { KWD: '1.234' } },
  },
  { name: 'a comma in dollars could be either', file: [HEADER, 'A,"1,234",USD'], refuses: /decimal/ },
  {
    name: 'spellings of amounts',
    file: ['ref;amount', "A;CHF 1'200.50", 'B;1 000.00- CHF', 'C;12,34,567.00 INR', 'D;€5.00 DR', 'E;+£.5'],
    gives: { net: { CHF: '200.50', INR: '1234567.00', EUR: '-5.00', GBP: '0.50' } },
  },
  { name: 'an ambiguous date', file: [`${HEADER},date`, 'A,1.00,EUR,02/03/2026'], refuses: /line 2.*dateFormat/ },
  {
    name: 'a later date decides',
    file: [`${HEADER},date`, 'A,1.00,EUR,02/03/2026', 'B,1.00,EUR,02/13/2026 4:05 PM'],
    gives: { firstLines: [{ date: '2026-02-03' }, { date: '2026-02-13' }] },
  },
  {
    name: 'spellings of dates',
    file: [
      'ref;amount;ccy;date',
      ...['02.03.2026', '2 Mar 2026', 'March 2, 2026', '20260302', '2026-03-02T23:30:00-05:00'].map(
        (date) => `A;1;EUR;${date}`,
      ),
    ],
    gives: { firstLines: Array(5).fill({ date: '2026-03-02' }) },
  },
  { name: 'a day that does not exist', file: [`${HEADER},date`, 'A,1.00,EUR,2026-02-30'], gives: { rejected: 1 } },
  {
    name: 'debits that carry their minus',
    file: ['Ref,Debit,Credit,Ccy', 'A,-5.00,,GBP', 'B,0.00,20.00,GBP'],
    gives: { net: { GBP: '15.00' } },
  },
  {
    name: 'a reversed debit',
    options: { debitSign: 'plus' },
    file: ['Ref,Debit,Credit,Ccy', 'A,5.00,,GBP', 'B,7.00,,GBP', 'A,-5.00,,GBP'],
    gives: { net: { GBP: '-7.00' } },
  },
  { name: 'half a pair of columns', file: ['Ref,Debit,Received,Ccy', 'A,5.00,,GBP'], refuses: /no amount column/ },
  {
    name: 'a column for the direction',
    file: ['Ref,Amount,D/C,Ccy', 'A,5.00,D,GBP', 'B,20.00,C,GBP'],
    gives: { net: { GBP: '15.00' } },
  },
  {
    name: 'debit may be a kind of card',
    file: ['Ref,Amount,Type,Ccy', 'A,5.00,debit,GBP'],
    refuses: /columns\.direction/,
  },
  {
    name: 'mapped columns',
    options: { columns: { reference: 'Beleg', amount: 'wert' }, currency: 'eur' },
    file: ['Beleg,Wert,Amount', 'A,1.50,9'],
    gives: { firstLines: [{ reference: 'A', amount: '1.50', currency: 'EUR' }] },
  },
  {
    name: 'a mapping that fits nothing',
    options: { columns: { reference: 'Beleg' } },
    file: [HEADER],
    refuses: /columns\.reference.*Beleg/,
  },
  {
    name: 'two amount columns',
    file: [`${HEADER},Amount`, 'A,1.00,EUR,2.00'],
    refuses: /could each be the money.*columns\.amount/,
  },
  { name: 'the currency is in the header', file: ['Ref,Amount (SEK)', 'A,1.50'], gives: { net: { SEK: '1.50' } } },
  { name: 'no currency anywhere', file: ['Ref,Amount', 'A,$1.50'], refuses: /currency/ },
  {
    name: 'a total that is off',
    file: [HEADER, 'A,10.00,EUR', 'TOTAL:,30.00,'],
    gives: { entries: 1, faults: [expect.stringMatching(/line 3.*total.*30\.00.*10\.00/)] },
  },
  {
    name: 'a total for each currency',
    file: [HEADER, 'A,1.00,EUR', 'B,2.00,USD', 'Total,1.00,EUR', 'Total,2.00,USD'],
    gives: { entries: 2 },
  },
  {
    name: 'a total above a footer is still checked',
    file: [HEADER, 'A,1.00,EUR', 'Total,2.00,EUR', 'End of report'],
    gives: { entries: 1, rejected: 0, faults: [expect.stringMatching(/total/)] },
  },
  {
    name: 'a company called Total',
    file: [`${HEADER},memo`, 'Total,5.00,EUR,fuel', 'B,2.00,EUR,Total'],
    gives: { entries: 2, net: { EUR: '7.00' } },
  },
  {
    name: 'a subtotal is no payment',
    file: [HEADER, 'A,1.00,EUR', 'Subtotal,1.00,EUR', 'B,2.00,EUR'],
    gives: { net: { EUR: '3.00' }, rejected: 0, faults: [] },
  },
  {
    name: 'two stray quotes',
    file: [`${HEADER},memo`, 'A,1.00,EUR,"oops', 'B,2.00,EUR,12"'],
    refuses: /line 2.*quote/,
  },
  {
    name: 'a header on every page',
    file: [HEADER, 'A,1.00,EUR', HEADER, 'B,2.00,EUR'],
    gives: { entries: 2, rejected: 0 },
  },
  {
    name: 'a total with a date',
    file: [HEADER, 'A,10.00,EUR', 'Total for 02/03/2026,15.00,EUR'],
    gives: { entries: 1, faults: [expect.stringMatching(/line 3.*total/)] },
  },
  {
    name: 'a total with a count',
    file: ['reference,memo,amount,ccy', 'A,x,1.00,EUR', ',Total (1 transaction),1.00,EUR'],
    gives: { entries: 1, rejected: 0 },
  },
  {
    name: 'a total on top',
    file: [HEADER, 'Total,15.00,EUR', 'A,10.00,EUR', 'B,5.00,EUR'],
    refuses: /line 2.*the total of the lines below/,
  },
  {
    name: 'a total halfway',
    file: [HEADER, 'A,1.00,EUR', 'B,2.00,EUR', 'Total,3.00,EUR', 'C,4.00,EUR'],
    gives: { net: { EUR: '7.00' }, rejected: 0, faults: [] },
  },
  {
    name: 'balances and counts',
    options: { currency: 'EUR' },
    file: [HEADER, 'Balance b/f,9.00,', 'A,1.00,', 'Total général,1.00,', 'Solde au 02/03/2026,10.00,', 'Rows,1,'],
    gives: { net: { EUR: '1.00' }, rejected: 0, balanced: true },
  },
  {
    name: 'the last payment is to TotalEnergies',
    file: [HEADER, 'A,1.00,EUR', 'Total Energies,5.00,EUR'],
    gives: { entries: 2 },
  },
  {
    name: 'a direction under an unknown name',
    file: [`${HEADER},Flow`, 'A,5.00,GBP,Out', 'B,1.00,GBP,In'],
    refuses: /columns\.direction/,
  },
  {
    name: 'an amount split by its own comma',
    file: ['ref,ccy,amount,note', 'A,EUR,1,200.50', 'B,EUR,5.00,x'],
    gives: { net: { EUR: '5.00' }, rejected: 1 },
  },
  { name: 'an endless line', file: [HEADER, 'x'.repeat(1_200_000)], refuses: /line 2.*million characters/ },
];

test.each(CASES)('$name', checkCase);

test.each(['utf8', 'latin1'])('an accent on the last line of a long file shows that it is %s', async (encoding) => {
  const text = `${HEADER}\n${'A,1.00,EUR\n'.repeat(200_000)}B,é,EUR`;
  const { rejectedLines } = await inspect(Buffer.from(text, encoding));
  expect(rejectedLines).toMatchObject([{ line: 200_002, content: 'B,é,EUR' }]);
});

test('a cut-off gzip is refused', async () => {
  await expect(inspect(gzipSync(`${HEADER}\nA,1.00,EUR\n`).subarray(0, -6))).rejects.toThrow(/cut-off gzip/);
});

test('however a statement is saved, it reads the same', async () => {
  const payment = fc.record({
    reference: fc.string({ unit: fc.constantFrom(...'aZé9,;"\\ \t|'), maxLength: 8 }).map((text) => `é${text}.`),
    cents: fc.integer({ min: -99_999_999, max: 99_999_999 }),
  });
  const saving = fc.record({
    separator: fc.constantFrom(',', ';', '\t', '|'),
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    locale: fc.constantFrom('en-US', 'de-DE', 'de-CH', 'en-IN'),
    encoding: fc.constantFrom('utf8', 'utf16le', 'latin1'),
    gzip: fc.boolean(),
    copies: fc.constantFrom(1, 1, 1, 1500),
  });
  const written = (cents, locale, useGrouping) =>
    (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2, useGrouping }).replaceAll('’', "'");
  await fc.assert(
    fc.asyncProperty(fc.array(payment, { minLength: 1, maxLength: 5 }), saving, async (payments, how) => {
      const quote = (cell) => (/[",;\t|]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
      const line = (cells) => cells.map(quote).join(how.separator) + how.newline;
      const body = payments
        .map(({ reference, cents }) => line([reference, written(cents, how.locale, true), 'EUR']))
        .join('');
      const text =
        (how.encoding === 'utf16le' ? '\ufeff' : '') +
        line(HEADER.split(',')) +
        body.repeat(how.copies) +
        line(['', 'x', 'EUR']);
      const bytes = Buffer.from(text, how.encoding);
      const found = await inspect(how.gzip ? gzipSync(bytes) : bytes);
      expect(found.firstLines.slice(0, payments.length)).toMatchObject(
        payments.map(({ reference, cents }) => ({ reference, amount: written(cents, 'en-US', false) })),
      );
      expect(found.rejectedLines).toMatchObject([{ line: payments.length * how.copies + 2 }]);
    }),
  );
});

test('any bytes give a result or a refusal', async () => {
  const noise = fc.string({
    unit: fc.constantFrom(...'0123456789.,;"-()e \n\r\0é€', 'EUR', 'Total', '/'),
    maxLength: 60,
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('', `${HEADER},date\n`, 'debit;credit;ccy\n'), noise, async (head, rest) => {
      const outcome = await inspect(head + rest).catch((error) => error);
      expect(outcome instanceof Refusal || outcome.format === 'csv').toBe(true);
    }),
    { numRuns: 400 },
  );
});

const TWO_ACCOUNTS = `${HEADER},iban\nA,1.00,EUR,FR 01\nB,2.00,EUR,DE02\n`;
const inspectAccount = (account) => inspect(TWO_ACCOUNTS, { columns: { account: 'iban' }, account });

test('an account is the same in any case and grouping', async () => {
  expect(await inspectAccount('fr01')).toMatchObject({ entries: 1, net: { EUR: '1.00' } });
});

test('an account that no line has is refused', async () => {
  await expect(inspectAccount('FR10')).rejects.toThrow(/`account` asked for; it has “FR01”, “DE02”/);
});

const MIXED = Buffer.concat([Buffer.from(`${HEADER}\n注文-1,1.00,EUR\n`), Buffer.from('café,2.00,EUR\n', 'latin1')]);

test('a file that mixes UTF-8 with Windows-1252 is refused', async () => {
  await expect(inspect(MIXED)).rejects.toThrow(/partly in UTF-8.*encoding/);
});

test.each(['Πληρωμή', 'תשלום', 'دفعة', 'ชำระ', 'Nguyễn', 'Ștefan', 'Məmmədov', '🎁'])(
  '%s in UTF-8 beside Windows-1252 is refused',
  async (word) => {
    const mixed = Buffer.concat([
      Buffer.from(`${HEADER}\n${word},1.00,EUR\n`),
      Buffer.from('café,2.00,EUR\n', 'latin1'),
    ]);
    await expect(inspect(mixed)).rejects.toThrow('partly in UTF-8');
  },
);

test('one line that mixes UTF-8 with Windows-1252 is refused', async () => {
  const mixed = Buffer.concat([Buffer.from(`${HEADER}\nZoë`), Buffer.from('café,2.00,EUR', 'latin1')]);
  await expect(inspect(mixed)).rejects.toThrow('partly in UTF-8');
});

test('a capital with an accent before an apostrophe is Windows-1252', async () => {
  const { firstLines } = await inspect(Buffer.from(`${HEADER}\nJOSÉ\x92S,1.00,EUR\nZoë,2.00,EUR\n`, 'latin1'));
  expect(firstLines[0].reference).toBe('JOSÉ’S');
});

test('a file that mixes encodings is read in the one that is set', async () => {
  expect((await inspect(MIXED, { encoding: 'utf-8' })).firstLines[0].reference).toBe('注文-1');
});

test('a byte-order mark before a line of Windows-1252 is refused', async () => {
  const mixed = Buffer.concat([Buffer.from(`\ufeff${HEADER}\n`), Buffer.from('RÉF-2,2.00,EUR\n', 'latin1')]);
  await expect(inspect(mixed)).rejects.toThrow('partly in UTF-8');
});

test('a reference that the encoding cannot decode is not read, as it could match another', async () => {
  const cyrillic = Buffer.from(`${HEADER}\nA-1,1.00,EUR\n\xc8\xc2\xc0-1,2.00,EUR\n`, 'latin1');
  await expect(inspect(cyrillic, { encoding: 'utf-8', rejectLimit: 0 })).rejects.toThrow(/line 3.*is lost.*encoding/);
});

test.each([
  ['latin1', true],
  ['utf8', false],
  ['utf16le', false],
])('of a file in %s, it is %s that Windows-1252 is listed as assumed', async (encoding, isListed) => {
  const mark = encoding === 'utf16le' ? '\ufeff' : '';
  const { assumed } = await inspect(Buffer.from(`${mark}${HEADER}\ncafé,2.00,EUR\n`, encoding));
  expect(assumed.join().includes('Windows-1252')).toBe(isListed);
});

test('a line of Windows-1252 is not taken for UTF-8 because three of its bytes could be', async () => {
  const { firstLines } = await inspect(Buffer.from(`${HEADER}\n«\u00a0été\u00a0»,1.00,EUR\n`, 'latin1'));
  expect(firstLines[0].reference).toBe('«\u00a0été\u00a0»');
});
