// One business day of Stripe's balance transactions, as lines with the kinds and references of its itemized report.
import { setTimeout as sleep } from 'node:timers/promises';
import { JobError, PassingError } from 'daybreak-jobs';
import type Stripe from 'stripe';

export interface Day {
  from: Date;
  to: Date;
  signal: AbortSignal;
}

export interface Line {
  id: string;
  reference: string;
  amount: string;
  currency: string;
  fee: string;
  kind: string;
  text?: string;
  party?: string;
  payout?: string;
  payerAmount?: string;
  payerCurrency?: string;
}

// Stripe departs from ISO 4217: it counts MGA in whole units, and ISK and UGX in hundredths.
const ZERO_DECIMALS = 'bif clp djf gnf jpy kmf krw mga pyg rwf vnd vuv xaf xof xpf'.split(' ');
const THREE_DECIMALS = 'bhd jod kwd omr tnd'.split(' ');

const LARGEST_PAGE = 100;
const RETRIES_WHEN_LIMITED = 6;

/** Moves the decimal point in the text, so that no float is involved: -1250 in EUR is '-12.50'. */
function decimal(units: number, currency: string): string {
  if (ZERO_DECIMALS.includes(currency)) return String(units);
  const places = THREE_DECIMALS.includes(currency) ? 3 : 2;
  const digits = String(Math.abs(units)).padStart(places + 1, '0');
  return `${units < 0 ? '-' : ''}${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function idOf(object: string | { id: string } | null | undefined): string | undefined {
  return typeof object === 'string' ? object : object?.id;
}

function lineOf(transaction: Stripe.BalanceTransaction): Line {
  const { id, amount, fee, currency, description, reporting_category: kind } = transaction;
  const line: Line = {
    id,
    reference: idOf(transaction.source) ?? id,
    amount: decimal(amount, currency),
    currency: currency.toUpperCase(),
    fee: decimal(fee, currency),
    kind,
    text: description ?? undefined,
  };
  const source = typeof transaction.source === 'string' ? null : transaction.source;
  if (source?.object === 'payout') line.payout = source.id;
  if (source?.object !== 'charge' && source?.object !== 'refund' && source?.object !== 'dispute') return line;

  // A refund or a dispute has the reference of the payment that it undoes.
  const isCharge = source.object === 'charge';
  line.reference = idOf(source.payment_intent) ?? idOf(isCharge ? source : source.charge) ?? source.id;
  if (isCharge) line.party = source.billing_details.name ?? undefined;
  if (source.currency !== currency) {
    const paid = isCharge ? source.amount_captured : source.amount;
    line.payerAmount = decimal(Math.sign(amount) * paid, source.currency);
    line.payerCurrency = source.currency.toUpperCase();
  }
  return line;
}

/** Stripe's own message is left out, because it quotes a part of a wrong key. */
function explain(stripe: Stripe, error: unknown): unknown {
  const { errors } = stripe;
  if (error instanceof errors.StripeAuthenticationError) return new JobError('Stripe did not accept the API key');
  if (error instanceof errors.StripePermissionError)
    return new JobError("Stripe's API key may not read balance transactions, or their sources; give it read access");
  if (error instanceof errors.StripeRateLimitError) return new PassingError('Stripe is still limiting our requests');
  if (error instanceof errors.StripeConnectionError || error instanceof errors.StripeAPIError)
    return new PassingError(`Stripe cannot answer now (${error.statusCode ?? 'no connection'})`);
  return error;
}

/** The SDK retries a lost connection, a 409 and a 5xx, but a 429 only if Stripe marks it as one to retry. */
async function fetchPage(
  stripe: Stripe,
  query: Stripe.BalanceTransactionListParams,
  signal: AbortSignal,
  firstWait: number,
) {
  for (let retries = 0; ; retries++) {
    // The SDK takes no signal, so a request that is under way runs to its end or its timeout.
    signal.throwIfAborted();
    try {
      return await stripe.balanceTransactions.list(query);
    } catch (error) {
      const isLimited = error instanceof stripe.errors.StripeRateLimitError;
      if (!isLimited || retries === RETRIES_WHEN_LIMITED) throw explain(stripe, error);
      await sleep(firstWait * 2 ** retries * (1 + Math.random()), undefined, { signal });
    }
  }
}

/**
 * Yields what was created from `from` until just before `to`. It turns the pages itself, so that after a 429 it asks
 * for the same page again. `firstWait` is the least it waits then, in milliseconds, and doubles each time.
 */
export async function* stripeDay(
  stripe: Stripe,
  { from, to, signal }: Day,
  { firstWait = 500 } = {},
): AsyncGenerator<Line> {
  const created = { gte: Math.ceil(from.getTime() / 1000), lt: Math.ceil(to.getTime() / 1000) };
  let lastId: string | undefined;
  do {
    const query = { created, limit: LARGEST_PAGE, expand: ['data.source'], starting_after: lastId };
    const page = await fetchPage(stripe, query, signal, firstWait);
    yield* page.data.map(lineOf);
    lastId = page.has_more ? page.data.at(-1)?.id : undefined;
  } while (lastId);
}
