import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/engine/fingerprint.js';
import { defineFormat, defineLayout } from '../../src/statements/table/processor/format.js';
import { inspect } from '../support/read-files.js';
import { checkCase } from '../support/tables.js';

const STRIPE = 'balance_transaction_id,currency,gross,fee,net,reporting_category,payment_intent_id,automatic_payout_id';
const STRIPE_PAYMENTS =
  'id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Converted Amount,Converted Amount Refunded,Converted Currency,Fee,Taxes On Fee,Status,Dispute Status';
const ADYEN = [
  'Merchant Account,Psp Reference,Merchant Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Scheme Fees (NC),Interchange (NC),Batch Number',
  'Shop,P1,ORD-1,2026-03-02 10:00:00,Settled,M1,USD,,110.00,EUR,,97.00,,1.00,0.50,1.50,7',
  'Shop,P2,ORD-2,2026-03-02 11:00:00,Chargeback,M2,EUR,20.00,,EUR,25.00,,5.00,,,,7',
  'Shop,,,2026-03-03 04:00:00,MerchantPayout,"TX77XT batch 7, Shop",GBP,,,EUR,72.00,,,,,,7',
];
const ADYEN_SUMS = ',,,,,,,20.00,110.00,,97.00,97.00,5.00,1.00,0.50,1.50,';
const PAYPAL = 'Date,Time,TimeZone,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Invoice Number';
const PAYPAL_WITH_CART_ITEM = [
  PAYPAL,
  '16/03/2026,10:00:00,CET,Ada,Express Checkout Payment,Completed,EUR,100.00,-3.00,97.00,T1,I1',
  '16/03/2026,10:00:00,CET,Ada,Shopping Cart Item,Completed,EUR,100.00,0.00,100.00,T1,I1',
  '17/03/2026,10:00:00,CET,Bo,Payment Refund,Completed,EUR,-10.00,0.30,-9.70,T2,I1',
];
const AMAZON = [
  'settlement-id\ttotal-amount\tcurrency\ttransaction-type\torder-id\tmerchant-order-id\tamount-type\tamount-description\tamount\tposted-date',
  '55\t8,50\tEUR\t\t\t\t\t\t\t',
  '55\t\t\tOrder\t302-1\tWEB-1\tItemPrice\tPrincipal\t10,00\t17.03.2026',
  '55\t\t\tOrder\t302-1\tWEB-1\tItemFees\tCommission\t-1,50\t17.03.2026',
];
const WISE =
  'ID,Status,Direction,Created on,Source fee amount,Source name,Source amount (after fees),Source currency,Target name,Target amount (after fees),Target currency,Reference';

test.each([
  {
    name: 'Stripe’s itemized report needs no mapping, and its net is after fees',
    file: [STRIPE, 'txn_1,eur,100.00,3.00,97.00,charge,pi_1,po_1', 'txn_2,eur,-1.00,0.00,-1.00,new_thing,,po_1'],
    gives: {
      format: 'csv',
      net: { EUR: '96.00' },
      settings: { format: 'stripe' },
      firstLines: [
        {
          reference: 'pi_1',
          amount: '100.00',
          details: { fee: '3.00', kind: 'charge', group: 'po_1', payout: 'po_1' },
        },
        { reference: 'txn_2', details: { kind: 'new_thing' } },
      ],
    },
  },
  {
    name: 'a net that is not the gross less the fee is a fault',
    file: [STRIPE, 'txn_3,eur,5.00,1.00,5.00,charge,,'],
    gives: { faults: [expect.stringMatching(/line 2.*net/)], balanced: null },
  },
  {
    name: 'the user’s columns replace a format’s',
    options: { columns: { amount: 'net', reference: 'balance_transaction_id', group: false } },
    file: [STRIPE, 'txn_1,eur,100.00,3.00,97.00,charge,pi_1,po_1'],
    gives: {
      faults: [],
      firstLines: [{ reference: 'txn_1', amount: '97.00', details: expect.not.objectContaining({ group: 'po_1' }) }],
    },
  },
  {
    name: 'Stripe’s payments have their refunds, and not those that failed',
    file: [
      STRIPE_PAYMENTS,
      'ch_1,2026-03-02 10:00,11.00,5.50,usd,true,10.00,5.00,eur,0.50,0.10,Paid,',
      'ch_2,2026-03-02 11:00,7.00,0.00,eur,false,7.00,0.00,eur,0.00,0.00,Failed,',
    ],
    gives: {
      entries: 1,
      notBooked: 1,
      net: { EUR: '4.40' },
      firstLines: [
        { amount: '10.00', details: { fee: '0.60', payerAmount: '11.00', payerCurrency: 'USD' } },
        { line: 2, amount: '-5.00', details: { kind: 'refund' } },
      ],
    },
  },
  {
    name: 'a dispute that Stripe’s payments do not price is set aside',
    file: [STRIPE_PAYMENTS, 'ch_1,2026-03-02 10:00,10.00,0.00,eur,true,10.00,0.00,eur,0.50,0,Paid,lost'],
    gives: { rejectedLines: [{ line: 2, reason: expect.stringMatching(/disputed/) }] },
  },
  {
    name: 'Stripe’s balance history ties its lines to their payout',
    file: [
      'id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Transfer',
      'txn_1,payment,py_1,"10,00","0,40","9,60",eur,2026-03-02 10:00,po_1',
      'txn_2,payout,po_1,"-9,60","0,00","-9,60",eur,2026-03-03 02:00,po_1',
    ],
    gives: {
      net: { EUR: '0.00' },
      firstLines: [{ reference: 'py_1', details: { kind: 'charge', group: 'po_1' } }, { reference: 'po_1' }],
    },
  },
  {
    name: 'Stripe’s payouts count once they are paid',
    file: [
      'id,Amount,Currency,Arrival Date (UTC),Status',
      'po_1,9.60,eur,2026-03-04 00:00,paid',
      'po_2,5.00,eur,2026-03-05 00:00,in_transit',
    ],
    gives: { net: { EUR: '9.60' }, notBooked: 1 },
  },
  {
    name: 'Adyen’s line has the payer’s amount and the settled one',
    file: ADYEN,
    gives: {
      net: { EUR: '0.00' },
      faults: [],
      firstLines: [
        {
          reference: 'ORD-1',
          amount: '100.00',
          details: { fee: '3.00', net: '97.00', payerAmount: '110.00', payerCurrency: 'USD', payout: 'Shop batch 7' },
        },
        { amount: '-20.00', details: { fee: '5.00', kind: 'dispute' } },
        { reference: 'TX77XT', currency: 'EUR', details: { kind: 'payout' } },
      ],
    },
  },
  {
    name: 'Adyen’s batch must come to its payout',
    file: ADYEN.toSpliced(2, 1),
    gives: { faults: [expect.stringMatching(/batch/)] },
  },
  {
    name: 'Adyen’s batch must have its payout',
    file: ADYEN.slice(0, -1),
    gives: { faults: [expect.stringMatching(/batch/)] },
  },
  { name: 'Adyen’s negative batch needs no payout', file: [ADYEN[0], ADYEN[2]], gives: { faults: [] } },
  {
    name: 'PayPal’s Balance Impact outranks its Status',
    file: [
      `${PAYPAL},Balance,Balance Impact`,
      '03/16/2026,08:00:00,PDT,Ada,Website Payment,Completed,USD,20.00,-1.00,19.00,T1,ORD-1,19.00,Credit',
      '03/16/2026,08:00:00,PDT,Ada,Shopping Cart Item,Completed,USD,20.00,0.00,20.00,T1,ORD-1,,Memo',
      '03/17/2026,08:00:00,PDT,,General Withdrawal,Pending,USD,-15.00,0.00,-15.00,T2,,4.00,Debit',
    ],
    gives: {
      net: { USD: '4.00' },
      balanced: true,
      firstLines: [
        { reference: 'ORD-1', details: { fee: '1.00', party: 'Ada', kind: 'charge' } },
        { details: { kind: 'payout' } },
      ],
    },
  },
  {
    name: 'PayPal’s pending row is set aside without Balance Impact',
    file: [PAYPAL, '03/17/2026,08:00:00,PDT,,General Withdrawal,Pending,USD,-15.00,0.00,-15.00,T2,'],
    gives: { rejectedLines: [{ reason: expect.stringMatching(/Balance Impact/) }] },
  },
  {
    name: 'PayPal in German',
    file: [
      'Datum,Uhrzeit,Zeitzone,Name,Typ,Status,Währung,Brutto,Gebühr,Netto,Transaktionscode,Guthaben,Auswirkung auf Guthaben',
      '16.03.2026,08:00:00,CET,Ada,Zahlung,Abgeschlossen,EUR,"1.200,00","-30,00","1.170,00",T1,"1.170,00",Haben',
    ],
    gives: { net: { EUR: '1170.00' }, settings: { format: 'paypal' } },
  },
  {
    name: 'Shopify’s transaction counts while its payout is pending',
    file: [
      'Transaction Date,Type,Order,Payout Status,Payout Date,Payout ID,Amount,Fee,Net,Presentment Amount,Presentment Currency,Currency',
      '2026-03-16 23:30:00 -0500,refund,#1001,pending,2026-03-19,9,-20.00,0.00,-20.00,22.00,USD,EUR',
    ],
    gives: {
      firstLines: [{ reference: '#1001', date: '2026-03-16', details: { payerAmount: '-22.00', payout: '9' } }],
    },
  },
  {
    name: 'Shopify’s payout is its total, unless it failed',
    file: [
      'Payout Date,Status,Charges,Refunds,Fees,Total,Currency',
      '2026-03-16,paid,50.00,0.00,2.00,33.00,EUR',
      '2026-03-17,failed,0.00,-5.00,0.00,-5.00,EUR',
    ],
    gives: { net: { EUR: '33.00' }, faults: [] },
  },
  {
    name: 'Amazon’s rows take the currency of the total, and an order’s are a group',
    file: AMAZON,
    gives: {
      net: { EUR: '8.50' },
      faults: [],
      firstLines: [
        { details: { group: '302-1', payout: '55', references: { merchant: 'WEB-1' } } },
        { details: { kind: 'fee' } },
      ],
    },
  },
  {
    name: 'Amazon’s rows must add up to the total',
    file: AMAZON.slice(0, -1),
    gives: { faults: [expect.stringMatching(/total is “8.50”/)] },
  },
  {
    name: 'Revolut’s fee is on top, and each product has its own balance',
    file: [
      'Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance',
      'TOPUP,Current,2026-03-02 09:00:00,2026-03-02 09:00:00,In,100.00,0.00,EUR,COMPLETED,100.00',
      'TRANSFER,Savings,2026-03-02 10:00:00,2026-03-02 10:00:00,Vault,5.00,0.00,EUR,COMPLETED,905.00',
      'ATM,Current,2026-03-03 09:00:00,2026-03-03 09:00:00,Total,-40.00,2.00,EUR,COMPLETED,58.00',
      'ATM,Current,2026-03-04 09:00:00,,Cash,-9.00,0.00,EUR,REVERTED,',
    ],
    gives: { net: { EUR: '63.00' }, balanced: true, notBooked: 1 },
  },
  {
    name: 'Revolut’s business fee has a minus',
    file: [
      'Date started (UTC),Date completed (UTC),ID,Type,State,Orig currency,Orig amount,Payment currency,Amount,Fee,Balance',
      '2026-03-02,2026-03-03,a1,CARD_PAYMENT,COMPLETED,USD,11.00,EUR,-10.00,-0.10,5.00',
    ],
    gives: {
      net: { EUR: '-10.10' },
      firstLines: [{ date: '2026-03-03', details: { fee: '0.10', payerAmount: '-11.00' } }],
    },
  },
  {
    name: 'Wise’s statement has the fee in the amount, and the day first',
    file: [
      'TransferWise ID,Date,Amount,Currency,Payment Reference,Payer Name,Total fees',
      'TRANSFER-1,02-03-2026,50.00,EUR,INV-1,Ada,0.40',
    ],
    gives: {
      net: { EUR: '50.00' },
      firstLines: [{ reference: 'INV-1', date: '2026-03-02', details: { fee: '0.40', party: 'Ada' } }],
    },
  },
  {
    name: 'Wise’s history has no signs, and a conversion moves two currencies',
    file: [
      WISE,
      'T-1,COMPLETED,IN,2026-03-02 10:00:00,1.00,Ada,99.00,EUR,Us,99.00,EUR,INV-1',
      'T-2,COMPLETED,OUT,2026-03-02 11:00:00,0.50,Us,10.00,EUR,Bo,11.00,USD,',
      'T-3,COMPLETED,NEUTRAL,2026-03-02 12:00:00,0.20,Us,20.00,EUR,Us,22.00,USD,',
      'T-4,CANCELLED,OUT,2026-03-02 13:00:00,0.50,Us,10.00,EUR,Bo,11.00,USD,',
    ],
    gives: { entries: 4, net: { EUR: '68.30', USD: '22.00' } },
  },
  {
    name: 'a plain file with Stripe’s id is no report of Stripe’s',
    file: ['Reference,Amount,Currency,Status,Balance transaction ID', 'A,5.00,EUR,paid,t1', 'B,7.00,EUR,failed,t2'],
    gives: { net: { EUR: '5.00' }, settings: { format: 'csv' } },
  },
  {
    name: 'a spreadsheet’s sums below Adyen’s columns are a total that holds',
    file: [...ADYEN, `Total${ADYEN_SUMS}`],
    gives: { entries: 3, rejected: 0, faults: [], net: { EUR: '0.00' } },
  },
  {
    name: 'a spreadsheet’s sums without a label need `unlabelledTotals`',
    file: [...ADYEN, ADYEN_SUMS],
    refuses: /line 5.*`unlabelledTotals`/,
  },
  {
    name: 'a spreadsheet’s sums without a label are a total under `unlabelledTotals`',
    options: { unlabelledTotals: true },
    file: [...ADYEN, ADYEN_SUMS],
    gives: { entries: 3, rejected: 0, faults: [] },
  },
  {
    name: 'a spreadsheet’s sums take in PayPal’s rows that moved no money',
    file: [...PAYPAL_WITH_CART_ITEM, 'Total,,,,,,,190.00,-2.70,187.30,,'],
    gives: { entries: 2, rejected: 0, faults: [], net: { EUR: '87.30' } },
  },
  {
    name: 'a spreadsheet’s sums show that a row has been lost',
    file: [...PAYPAL_WITH_CART_ITEM.slice(0, -1), 'Total,,,,,,,190.00,-2.70,187.30,,'],
    gives: { faults: [expect.stringMatching(/line 4: the total is “190.00”/)] },
  },
  {
    name: 'a spreadsheet’s sums take in every currency of Wise’s history',
    file: [
      WISE,
      'T-1,COMPLETED,IN,2026-03-02 10:00:00,1.00,Ada,99.00,EUR,Us,99.00,EUR,INV-1',
      'T-2,COMPLETED,OUT,2026-03-02 11:00:00,0.50,Us,10.00,EUR,Bo,11.00,USD,',
      'Total,,,,1.50,,109.00,,,110.00,,',
    ],
    gives: { entries: 2, rejected: 0, faults: [], net: { EUR: '88.50' } },
  },
  {
    name: 'a payment that happens to equal the sums above it counts',
    file: [
      STRIPE,
      'txn_1,eur,100.00,3.00,97.00,charge,pi_1,po_1',
      'txn_2,eur,100.00,3.00,97.00,charge,pi_2,po_1',
      'txn_3,eur,200.00,6.00,194.00,charge,pi_3,po_1',
    ],
    gives: { entries: 3, faults: [], net: { EUR: '388.00' } },
  },
  { name: 'a column of money that is there twice is refused', file: [`${STRIPE},gross`], refuses: /two columns/ },
  {
    name: 'a pinned format refuses another',
    options: { format: 'adyen' },
    file: [STRIPE],
    refuses: /`format` "adyen".*Psp Reference/,
  },
  {
    name: 'a quiet day is a header alone',
    options: { format: 'adyen' },
    file: [ADYEN[0]],
    gives: { entries: 0, faults: [] },
  },
])('$name', checkCase);

const acme = (read) =>
  defineFormat(
    'acme',
    defineLayout({
      texts: { ref: 'Ticket' },
      amounts: { paid: 'Paid', cut: 'Cut' },
      dates: { day: 'When' },
      recognisedBy: ['ref', 'paid'],
      read,
    }),
  );
const ACME = ['Report', 'when;TICKET;Paid;Cut', '16.03.2026;T1;1.200,50;0,50'];

test('a user’s format is given its cells as exact amounts and dates', async () => {
  const format = acme((row) => ({
    amount: row.paid,
    fee: row.cut,
    date: row.day,
    reference: row.ref,
    currency: 'eur',
  }));
  expect(await inspect(ACME, { format })).toMatchObject({
    net: { EUR: '1200.00' },
    firstLines: [{ reference: 'T1', date: '2026-03-16' }],
  });
});

test('a line end in a text that a user’s format makes up becomes a line feed', async () => {
  const format = acme((row) => ({ amount: row.paid, currency: 'EUR', reference: 'A\rB', text: 'one\r\ntwo' }));
  expect(await inspect(ACME, { format })).toMatchObject({ firstLines: [{ reference: 'A\nB', text: 'one\ntwo' }] });
});

test.each([
  ['gives a float', () => ({ amount: 1.5 }), /line 3.*"acme".*`amount`/],
  ['gives nothing', () => undefined, /line 3.*"acme" gave nothing/],
  ['throws', (row) => row.nothing.here, /line 3.*"acme" threw/],
])('a user’s format that %s is named', async (_, read, refusal) => {
  await expect(inspect(ACME, { format: acme(read) })).rejects.toThrow(refusal);
});

test('a format whose code changes has another fingerprint, so its files are read again', () => {
  const [one, other] = [acme((row) => ({ amount: row.paid })), acme((row) => ({ amount: row.cut }))];
  expect(fingerprintOf(one)).not.toBe(fingerprintOf(other));
});

test('a format’s total is held against the net, and not the gross', async () => {
  const format = acme((row) => [
    { total: row.paid, currency: 'EUR' },
    { amount: row.paid, fee: row.cut },
  ]);
  expect((await inspect(ACME, { format })).faults).toEqual([expect.stringMatching(/“1200.50”.*“1200.00”/)]);
});
