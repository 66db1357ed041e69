#!/usr/bin/env node
// Writes invoices, and the bank transfers with which customers pay them, typed as people type, with the true pairing.
//
//   make-receivables.js --out DIR [--per-day 150] [--seed 1] [--style FILE]
//
//   invoices.csv         id,reference,customer,amount,currency,issued_at; September 2026
//   inbox/bank-DATE.csv  date,amount,currency,counterparty,counterparty_iban,description; business days to 30 October
//   truth.json           { "<invoice id>": "<file>:<line>,<file>:<line>" }, the header being line 1
//
// HABITS gives the shares. A style sets the look of references, names and phrases; real customers have other styles.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options } = parseArgs({
  options: { out: { type: 'string' }, 'per-day': text('150'), seed: text('1'), style: { type: 'string' } },
});
if (!options.out) throw new Error('--out DIR is required');

const HABITS = {
  quoted: 41, // the reference as printed, among other words
  retyped: 18, // other separators, no prefix, no leading zeros, glued to a word, or cut by the bank's line wrap
  listed: 9, // several invoices in one transfer, all named
  unlisted: 4, // the same, none named
  silent: 9, // one invoice, not named
  mistyped: 3, // two digits swapped, which is often somebody else's invoice
  stale: 2, // names an earlier invoice of theirs
  instalments: 4, // two transfers, both naming it
  short: 7, // less a cash discount of 2%, or a bank charge
  never: 3,
};

const style = options.style
  ? (await import(resolve(options.style))).default
  : {
      first: 4001,
      reference: (serial) => `RE-2026-${String(serial).padStart(6, '0')}`,
      retyped: [
        (reference) => reference.replaceAll('-', ' '),
        (reference) => reference.replaceAll('-', ''),
        (reference) => reference.slice(3).replace('-', '/'),
        (reference, serial) => `Nr. ${serial}`,
        (reference) => `Rechnung${reference}`,
        (reference) => `${reference.slice(0, 11)} ${reference.slice(11)}`,
      ],
      phrases: [
        (named) => named,
        (named) => `Rechnung ${named} vielen Dank`,
        (named, customer) => `KdNr ${customer} ${named}`,
        (named, customer, date) => `${named} vom ${date.split('-').reverse().join('.')}`,
      ],
      nothing: ['Zahlung', 'Ueberweisung', 'offene Posten', 'Rechnung September 2026', ''],
      syllables: [
        'bra',
        'kö',
        'lin',
        'mar',
        'dü',
        'sten',
        'hol',
        'wa',
        'rei',
        'ßel',
        'no',
        'tau',
        'fel',
        'gri',
        'bä',
        'zor',
      ],
      trades: ['Bau', 'Logistik', 'Medien', 'Technik', 'Handel', 'Möbel'],
      forms: ['GmbH', 'GmbH & Co. KG', 'AG', 'e.K.'],
      atTheBank: (name) =>
        name
          .replace(/[äöü]/gi, (letter) => `${letter.normalize('NFD')[0]}e`)
          .toUpperCase()
          .slice(0, 27),
    };

let state = Math.imul(Number(options.seed), 0x2c1b3c6d);
function below(limit) {
  let x = (state = (state + 0x9e3779b9) | 0);
  x = Math.imul(x ^ (x >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return ((x ^ (x >>> 16)) >>> 0) % limit;
}
const pick = (list) => list[below(list.length)];
const habits = Object.entries(HABITS).flatMap(([habit, share]) => Array(share).fill(habit));
const PRICES = Array.from({ length: 60 }, (_, n) => 4900 + 1000 * n);
const euros = (cents) => `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, '0')}`;
const dayAt = (day) => new Date(Date.UTC(2026, 8, 1 + day));
const dateOf = (day) => dayAt(day).toISOString().slice(0, 10);
const isBusinessDay = (day) => dayAt(day).getUTCDay() % 6 !== 0;
const quote = (cell) => `"${cell.replaceAll('"', '""')}"`;

const taken = new Set();
function company() {
  for (;;) {
    const word = Array.from({ length: 3 + below(2) }, () => pick(style.syllables)).join('');
    const name = `${word[0].toUpperCase()}${word.slice(1)} ${pick(style.trades)}`;
    if (!taken.has(name) && taken.add(name)) return `${name} ${pick(style.forms)}`;
  }
}
const iban = () => `XX${String(below(1e9)).padStart(10, '0')}${String(below(1e9)).padStart(10, '0')}`;

const perDay = Number(options['per-day']);
// One customer in ten pays through another company, and one in three always buys the same thing. Customer numbers look like invoice numbers.
const customers = Array.from({ length: perDay * 6 }, (_, n) => {
  const name = company();
  return {
    number: style.first + n,
    name,
    payer: style.atTheBank(below(10) ? name : company()),
    iban: iban(),
    usual: below(3) ? 0 : pick(PRICES),
    invoices: [],
  };
});

const invoices = [];
for (let day = 0; day < 30; day++) {
  for (let n = 0; n < perDay; n++) {
    const [customer, serial] = [pick(customers), style.first + invoices.length];
    const cents = customer.usual || (below(2) ? pick(PRICES) : 2000 + below(600_000));
    invoices.push({ id: invoices.length + 1, serial, reference: style.reference(serial), customer, cents, day });
    customer.invoices.push(invoices.at(-1));
  }
}

const linesOn = Array.from({ length: 60 }, () => []);
function transfer(day, { payer, iban: account }, cents, description, paid) {
  while (!isBusinessDay(day)) day += 1;
  linesOn[day].push({ cents, payer, account, description, ids: paid.map(({ id }) => id) });
}
const retyped = ({ reference, serial }) => pick(style.retyped)(reference, serial);

function swapped(serial) {
  const digits = [...String(serial)];
  const at = 1 + below(digits.length - 2);
  [digits[at], digits[at + 1]] = [digits[at + 1], digits[at]];
  return Number(digits.join(''));
}

for (const invoice of invoices) {
  if (invoice.isPaid) continue;
  const { customer, cents, reference } = invoice;
  const [habit, day] = [pick(habits), invoice.day + 1 + below(16)];
  const says = (named) => pick(style.phrases)(named, customer.number, dateOf(invoice.day));
  const pay = (description, amount = cents, on = day) => transfer(on, customer, amount, description, [invoice]);
  invoice.isPaid = true;
  if (habit === 'quoted') pay(says(reference));
  else if (habit === 'retyped') pay(says(retyped(invoice)));
  else if (habit === 'silent') pay(pick(style.nothing));
  else if (habit === 'mistyped') pay(says(style.reference(swapped(invoice.serial))));
  else if (habit === 'stale') pay(says(customer.invoices[0].reference));
  else if (habit === 'short')
    pay(says(reference), below(2) ? Math.round(cents * 0.98) : cents - Math.min(1500, Math.floor(cents / 40)));
  else if (habit === 'instalments') {
    const first = Math.round((cents * (30 + below(40))) / 100);
    pay(says(reference), first);
    pay(says(retyped(invoice)), cents - first, day + 1 + below(10));
  } else if (habit !== 'never') {
    const all = [invoice, ...customer.invoices.filter((one) => !one.isPaid && one.day < day).slice(0, 4)];
    for (const one of all) one.isPaid = true;
    const named = [reference, ...all.slice(1).map((one) => (below(2) ? one.reference : retyped(one)))].join(
      pick([', ', ' ', ' + ']),
    );
    transfer(
      day,
      customer,
      all.reduce((sum, one) => sum + one.cents, 0),
      habit === 'listed' ? says(named) : pick(style.nothing),
      all,
    );
  }
  if (below(50) === 0)
    transfer(day, { payer: style.atTheBank(company()), iban: iban() }, pick(PRICES), pick(style.nothing), []);
}

mkdirSync(join(options.out, 'inbox'), { recursive: true });
const truth = {};
for (const [day, lines] of linesOn.entries()) {
  if (!isBusinessDay(day)) continue;
  const file = `bank-${dateOf(day)}.csv`;
  const shuffled = lines
    .map((line) => [below(2 ** 30), line])
    .sort(([a], [b]) => a - b)
    .map(([, line]) => line);
  const rows = shuffled.map(({ cents, payer, account, description, ids }, index) => {
    for (const id of ids) truth[id] = [truth[id], `${file}:${index + 2}`].filter(Boolean).join();
    return [dateOf(day), euros(cents), 'EUR', quote(payer), account, quote(description)].join();
  });
  writeFileSync(
    join(options.out, 'inbox', file),
    ['date,amount,currency,counterparty,counterparty_iban,description', ...rows, ''].join('\n'),
  );
}
const issued = invoices.map(({ id, reference, customer, cents, day }) =>
  [id, reference, quote(customer.name), euros(cents), 'EUR', `${dateOf(day)}T10:00:00Z`].join(),
);
writeFileSync(
  join(options.out, 'invoices.csv'),
  ['id,reference,customer,amount,currency,issued_at', ...issued, ''].join('\n'),
);
writeFileSync(join(options.out, 'truth.json'), JSON.stringify(truth));
