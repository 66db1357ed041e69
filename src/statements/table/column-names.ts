import type { ColumnRole } from '../options.js';

/** The form in which names are compared: no case, accents, punctuation or spaces. */
export function plain(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

function names(list: string): string[] {
  return list.split(',').map(plain);
}

/** Where a header has several names of one list, the earlier one wins. */
export const USUAL_NAMES: Record<ColumnRole, string[]> = {
  reference: names(`reference, ref, payment reference, payment ref, merchant reference, transaction reference,
    reference number, reference no, reference id, ref no, end to end id, referenz, referencia, referentie, riferimento,
    order id, order number, payment id, transaction id, txn id, id`),
  amount: names(`amount, transaction amount, payment amount, amt, betrag, montant, importe, importo, bedrag, valor,
    belopp, beløb, kwota, umsatz, gross, gross amount, settlement amount, settled amount, net, net amount, value`),
  debit: names(`debit, debits, debit amount, withdrawal, withdrawals, withdrawal amount, paid out, money out, soll,
    debet, debito, addebiti`),
  credit: names(`credit, credits, credit amount, deposit, deposits, deposit amount, paid in, money in, haben,
    credito, accrediti`),
  direction: names(`debit/credit, credit/debit, debit or credit, credit or debit, dr/cr, cr/dr, d/c, c/d,
    debit credit indicator, credit debit indicator, CdtDbtInd, af bij, soll/haben, soll/haben-kennzeichen, s/h,
    balance impact, in/out`),
  currency: names(`currency, currency code, ccy, curr, cur, transaction currency, payment currency,
    settlement currency, währung, waehrung, devise, moneda, moeda, divisa, munt, waluta`),
  date: names(`date, booking date, booked on, settled on, settled at, settlement date, transaction date, posting date,
    posted date, payment date, date completed, completed date, value date, captured at, created, created utc, created at, datum,
    buchungstag, datum verrichting, buchungsdatum, date opération, fecha`),
  text: names(`description, details, narrative, memo, remittance information, text, verwendungszweck, beschreibung,
    libellé, omschrijving, concepto, descrizione, note, notes`),
  fee: names('fee, fees, fee amount, gebühr'),
  net: names('net, net amount'),
  kind: names('reporting category, kind'),
  group: names('automatic payout id, payout id, batch, batch id, group'),
  account: names('account, account number, account id'),
  // A "transaction id" may be the payment's, and then a second line with it is a duplicate to report, not an overlap.
  id: names('balance transaction id'),
  status: names('status, state, booking status'),
};

/** Columns that sometimes give the direction of the money, and sometimes the kind of card. */
export const MAYBE_DIRECTION = names('type, transaction type, entry type, direction, indicator, sign');

export const DEBIT_WORDS = new Set(names('d, dr, db, dbit, debit, debet, af, s, soll, out'));
export const CREDIT_WORDS = new Set(names('c, cr, crdt, credit, bij, h, haben, in'));
