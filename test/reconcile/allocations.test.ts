// No money disappears: a match allocates amounts, and a difference is booked only as a named kind.
import { expect, test } from 'vitest';
import { all, ALL_RULES, createBooks, march, payments } from '../support/books.js';

const STRIPE =
  'balance_transaction_id,currency,gross,fee,net,reporting_category,payment_intent_id,customer_facing_amount,customer_facing_currency';
const inAnyCurrency = { ours: { currency: payments.currency }, theirs: { currency: undefined } };

test('what a match does not share stays open with its age, and a further payment joins the match', async () => {
  const books = await createBooks({ settlesWithin: 5 });
  await books.pay(2, 'INV,900.00');
  await books.day(2);
  await books.day(3, 'first,500.00');
  await books.decide('match', ['INV', 'first']);
  expect(await books.breaks()).toMatchObject([{ age: 1, pending: false, ours: { amount: '400.00', whole: '900.00' } }]);
  await books.day(4, 'INV,400.00');
  expect(await all(books.client.matches('books'))).toMatchObject([
    { ours: ['1'], theirs: [{ line: 3 }, { line: 3 }], amount: '900.00', difference: '0.00', date: march(4) },
  ]);
  expect((await books.report(2, 4)).rollForward[0]).toMatchObject({
    matched: { rows: 1, amount: '900.00' },
    unexplained: { rows: 0 },
  });

  await books.decide('unmatch', ['first']);
  expect(await books.openAmounts({ pending: true })).toEqual([
    'amount_differs INV 900.00 400.00',
    'only_theirs first 500.00',
  ]);
});

test('one transfer that pays the rest of two invoices joins their matches, and each decision can be undone alone', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,100.00', 'B,200.00');
  await books.day(2, 'a,60.00', 'b,150.00', 'both,100.00');
  const first = await books.decide('match', ['A', 'a']);
  await books.decide('match', ['B', 'b']);
  await books.decide('match', ['A', 'B', 'both']);
  expect([await books.matches(), await books.openAmounts()]).toEqual([
    ['manual: 1,2 = 2.1,2.2,2.3'],
    ['only_theirs both 10.00'],
  ]);
  await books.decide('undo', [], { decision: first.id });
  const open = ['only_ours A 60.00', 'only_theirs a 60.00', 'only_theirs both 10.00'];
  expect(await books.openAmounts()).toEqual(open);
  expect(await books.run(2, { again: true })).toMatchObject({ lapsedDecisions: [] });
  expect(await books.openAmounts()).toEqual(open);
});

test('a part payment can be undone after `retain` has deleted its day', async () => {
  const books = await createBooks();
  await books.pay(2, 'INV,900.00');
  await books.day(2, 'part,500.00');
  await books.decide('match', ['INV', 'part']);
  await books.day(3);
  await books.prune(3);
  await books.decide('unmatch', ['INV']);
  expect(await books.openAmounts()).toEqual(['only_ours INV 900.00', 'only_theirs part 500.00']);
});

test('writing off an amount that differs writes off the difference', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,1000.00');
  await books.day(2, 'A,999.50');
  expect(await books.decide('write-off', [], { filter: { max: '20' } })).toMatchObject({
    count: 1,
    booked: { EUR: '0.50' },
  });
  expect(
    (await books.report(2, 2)).rollForward.map(({ matched, writtenOff }) => [matched.amount, writtenOff.amount]),
  ).toEqual([
    ['999.50', '0.50'],
    ['999.50', '0.00'],
  ]);
  expect(await books.ledger()).toEqual({ ours: '-1000.00', theirs: '999.50', writeOff: '0.50' });
});

test('a difference has a kind, by rule or by hand, and undoing the match takes it back', async () => {
  const books = await createBooks({ rules: [{ by: 'reference', tolerance: '0.02' }] });
  await books.pay(2, 'A,10.00', 'B,20.00');
  await books.day(2, 'A,9.99', 'B,17.00');
  await books.decide('match', ['B'], { as: 'fee' });
  expect(await books.ledger()).toEqual({ ours: '-30.00', theirs: '26.99', rounding: '0.01', fee: '3.00' });
  await books.day(3);
  const { id } = await books.decide('unmatch', ['B']);
  expect(await books.ledger()).toEqual({ ours: '-10.00', theirs: '9.99', rounding: '0.01' });
  await books.decide('undo', [], { decision: id });
  expect(await books.ledger()).toMatchObject({ fee: '3.00' });
});

test('amounts in two currencies are never subtracted', async () => {
  const books = await createBooks(inAnyCurrency);
  await books.pay(2, 'A,100.00');
  books.write(`${march(2)}.csv`, ['reference,amount,currency', 'A,16000,JPY']);
  await books.run(2);
  await expect(books.decide('match', ['A'])).rejects.toThrow(/different currencies/);
  await books.decide('match', ['A'], { as: 'fx' });
  expect(await all(books.client.matches('books'))).toMatchObject([
    { amount: '100.00', currency: 'EUR', difference: '0.00', settled: { amount: '16000', currency: 'JPY' } },
  ]);
  expect(await books.ledger()).toEqual({ ours: '-100.00', fx: '100.00', 'fx JPY': '-16000', 'theirs JPY': '16000' });
});

test("a payment in another currency matches on the payer's amount, also in part", async () => {
  const books = await createBooks(inAnyCurrency);
  await books.pay(2, 'pi_1,100.00', 'pi_2,60.00');
  await books.sql(`update payments set currency = 'USD'`);
  books.write(`${march(2)}.csv`, [
    STRIPE,
    't1,eur,92.00,2.00,90.00,charge,pi_1,100.00,usd',
    't2,eur,92.00,0,92.00,charge,pi_2,100.00,usd',
  ]);
  expect(await books.run(2)).toMatchObject({ matched: 1, absorbed: {}, breaks: { currency_differs: 1 } });
  await books.decide('match', ['pi_2']);
  expect(await books.openAmounts()).toEqual(['only_theirs pi_2 36.80']);
  expect(await books.ledger()).toEqual({
    'ours USD': '-160.00',
    'fx USD': '160.00',
    fx: '-147.20',
    theirs: '145.20',
    fee: '2.00',
  });
});

test.each([undefined, ALL_RULES])('a refund does not match a chargeback (%#)', async (rules) => {
  const books = await createBooks({ rules });
  await books.pay(2, 'pi_1,-50.00', 'pi_2,-5.00');
  const line = (id, amount, kind, intent) => `${id},eur,${amount},0,${amount},${kind},${intent},,`;
  books.write(`${march(2)}.csv`, [
    STRIPE,
    line('t1', -50, 'dispute', 'pi_1'),
    line('t2', -5, 'dispute', 'pi_2'),
    line('t3', -5, 'refund', 'pi_2'),
  ]);
  await books.run(2);
  expect((await books.breaks()).map(({ kind, theirs }) => `${kind} ${theirs?.kind ?? ''}`)).toEqual([
    'only_ours ',
    'only_theirs dispute',
    'only_theirs dispute',
  ]);
});

test('a chargeback matches a row whose `kind` says so', async () => {
  const books = await createBooks({ ours: { kind: payments.batch, group: undefined } });
  await books.pay(2, 'pi_1,-50.00,Chargeback');
  books.write(`${march(2)}.csv`, [STRIPE, 't1,eur,-50,0,-50,dispute,pi_1,,']);
  expect(await books.run(2)).toMatchObject({ matched: 1 });
});

test('`amount-and-date` does not match a line that names another invoice, even one that is long settled', async () => {
  const books = await createBooks({ rules: [{ by: 'reference' }, { by: 'amount-and-date' }], lookBack: 0 });
  await books.pay(2, 'INV-1,70.00');
  await books.day(2, 'INV-1,70.00');
  await books.pay(3, 'INV-2,100.00', 'INV-3,30.00');
  await books.day(3, 'x,100.00,for inv-1', 'y,30.00,for 2026');
  expect(await books.open()).toEqual(['only_ours INV-2', 'only_theirs x']);
});

test("a fee above the contract, or above what the user's function allows, is a finding and undoes no match", async () => {
  const books = await createBooks({ theirs: { fees: { percent: '1.5', fixed: { EUR: '0.25' } } } });
  await books.pay(2, 'A,10.01', 'B,100.00');
  books.write(`${march(2)}.csv`, [STRIPE, 't1,eur,10.01,0.41,9.60,charge,A,,', 't2,eur,100.00,1.76,98.24,charge,B,,']);
  expect(await books.run(2)).toMatchObject({ matched: 2, overcharges: { rows: 1, totals: { EUR: '0.01' } } });
  const fees = ({ reference }) => (reference === 'A' ? '0.30' : undefined);
  await books.reconfigured({ theirs: { files: '{date}*', fees } }).run(2, { again: true });
  expect(await books.report(2, 2)).toMatchObject({
    fees: [{ kind: 'charge', lines: 2, amount: '2.17' }],
    overcharges: [{ reference: 'A', line: 2, agreed: '0.30', over: '0.11' }],
  });
});

const charge = (fee, paid = '100.00,eur', gross = 100) =>
  `t1,eur,${gross},${fee},${(gross - fee).toFixed(2)},charge,pi_1,${paid}`;

test('a fee that is corrected on a closed day counts in the open period', async () => {
  const books = await createBooks();
  await books.pay(2, 'pi_1,100.00');
  books.write(`${march(2)}.csv`, [STRIPE, charge(2)]);
  await books.run(2);
  await books.decide('close', [], { through: march(2) });
  books.write(`${march(2)}.csv`, [STRIPE, charge(9)]);
  await books.day(3);
  expect([await books.ledger(), await books.open()]).toEqual([{ ours: '-100.00', theirs: '91.00', fee: '9.00' }, []]);
});

test("a write-off of a payment in another currency is of the difference, and lapses with the payer's amount", async () => {
  const books = await createBooks(inAnyCurrency);
  await books.pay(2, 'pi_1,100.00');
  await books.sql(`update payments set currency = 'USD'`);
  books.write(`${march(2)}.csv`, [STRIPE, charge(0, '99.50,usd', 91)]);
  await books.run(2);
  expect(await books.breaks({ max: '1' })).toMatchObject([{ atStake: { amount: '0.50', currency: 'USD' } }]);
  const { id } = await books.decide('write-off', ['pi_1']);
  expect(await books.ledger()).toMatchObject({ 'writeOff USD': '0.50', theirs: '91.00' });
  books.write(`${march(2)}.csv`, [STRIPE, charge(0, '9.50,usd', 91)]);
  expect([await books.run(2), await books.ledger()]).toMatchObject([{ lapsedDecisions: [id], writtenOff: 0 }, {}]);
});

test('the differences of a refund and of a chargeback are not netted', async () => {
  const books = await createBooks({ ours: { kind: payments.batch, group: undefined } });
  await books.pay(2, 'pi_1,-5000.00,refund', 'pi_1,-50.00,dispute');
  books.write(`${march(2)}.csv`, [STRIPE, 't1,eur,-50,0,-50,refund,pi_1,,', 't2,eur,-5000,0,-5000,dispute,pi_1,,']);
  await books.run(2);
  expect(await books.decide('write-off', ['pi_1'])).toMatchObject({ count: 2, booked: { EUR: '9900.00' } });
});

test('a correction to a closed day takes back the write-off of a difference with its match', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,1000.00');
  await books.day(2, 'A,900.00');
  await books.decide('write-off', ['A']);
  await books.decide('close', [], { through: march(2) });
  books.settle(2, 'A,1000.00');
  await books.day(3);
  expect([await books.open(), await books.ledger()]).toEqual([[], { ours: '-1000.00', theirs: '1000.00' }]);
});

test('matches that are joined by a line outlast `retain` together', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,100.00', 'B,200.00');
  await books.day(2, 'L,150.00');
  for (const invoice of ['A', 'B']) await books.decide('match', [invoice, 'L']);
  for (const day of [3, 4]) await books.day(day);
  await books.prune(4);
  await books.decide('unmatch', ['B']);
  expect(await books.openAmounts()).toEqual(['only_ours A 100.00', 'only_ours B 200.00', 'only_theirs L 150.00']);
});
