// The lines that a source's `fetch` gives. They are kept as a file with one JSON object on each line.
import { z } from 'zod';
import { validate } from '../base/validate.js';
import { CurrencySums } from '../money/amount.js';
import { readText, type SurveyedFile } from './file.js';
import { contentOf, identityOf } from './identity.js';
import { IgnoredKinds } from './ignored-kinds.js';
import { linesOf } from './lines.js';
import { currencyCode, type ReadOptions } from './options.js';
import type { Batch, Statement, StatementLine } from './statement.js';

const AN_AMOUNT = "must be exact decimal text such as '-12.50', and never a number";
const amount = z.string(AN_AMOUNT).regex(/^-?\d{1,30}(?:\.\d{1,30})?$/, AN_AMOUNT);
const words = z
  .string()
  .max(10_000)
  .overwrite((text) =>
    text
      .replace(/[\r\n\0]+/g, ' ')
      .trim()
      .toWellFormed(),
  );

const fetchedLine = z.strictObject({
  /** The source's own id. A line that is given twice with it counts once. */
  id: words.nullish(),
  reference: words.nullish(),
  /** Money in is positive. Where there is a fee, this is the gross. */
  amount,
  currency: currencyCode,
  /** The line counts on the day that was asked for, whatever this says. */
  date: words.nullish(),
  text: words.nullish(),
  kind: words.nullish(),
  fee: amount.nullish(),
  account: words.nullish(),
  party: words.nullish(),
  partyAccount: words.nullish(),
  /** Shared by the lines that settle as one. */
  group: words.nullish(),
  payout: words.nullish(),
  payerAmount: amount.nullish(),
  payerCurrency: currencyCode.nullish(),
});

export type FetchedLine = z.input<typeof fetchedLine>;

const LINES_IN_A_PIECE = 1000;

/** Checks each line, and writes it down. `where` names the function in a refusal. */
export async function* writeFetched(lines: AsyncIterable<unknown>, where: string): AsyncGenerator<Buffer, void> {
  const seen = new Set<bigint>();
  let piece = '';
  let number = 0;
  for await (const given of lines) {
    const line = validate(fetchedLine, given, `${where}, line ${++number}`, 'bad-file');
    const json = JSON.stringify(line, (_, value: unknown) => value ?? undefined);
    // A page of an API can repeat the end of the one before it.
    if (line.id && seen.size === seen.add(BigInt(identityOf(json))).size) continue;
    piece += `${json}\n`;
    if (number % LINES_IN_A_PIECE) continue;
    yield Buffer.from(piece);
    piece = '';
  }
  yield Buffer.from(piece);
}

type Written = { [Field in keyof FetchedLine]: NonNullable<FetchedLine[Field]> };

function lineOf(number: number, written: Written): StatementLine {
  const { id, reference = '', amount, currency, date: _, text = '', payout, group = payout, ...details } = written;
  const references = id ? { references: { id } } : {};
  const line = { line: number, reference, amount, currency, date: null, text };
  const identity = id && identityOf(details.account, id, contentOf(line));
  return { ...line, identity, details: { ...details, payout, group, ...references } };
}

export function readFetched(file: SurveyedFile, options: Pick<ReadOptions, 'ignoreKinds'>): Statement {
  const [ignored, sums] = [new IgnoredKinds(options.ignoreKinds), new CurrencySums()];
  let entries = 0;
  async function* batches(): AsyncGenerator<Batch, void> {
    for await (const written of linesOf(readText(file), file.name)) {
      const lines = written
        .flatMap(({ line, text }) => (text ? lineOf(line, JSON.parse(text) as Written) : []))
        .filter((line) => !ignored.leavesOut(line));
      for (const line of lines) sums.add(line.currency, line.amount);
      entries += lines.length;
      yield { lines, rejected: [] };
    }
  }
  return {
    format: 'fetched',
    hasReferences: true,
    batches: batches(),
    reading: () => ({ settings: {}, proved: [], assumed: [] }),
    findings() {
      const totals = sums.totals();
      return {
        entries,
        notBooked: 0,
        ignored: ignored.found,
        totals,
        net: totals,
        balanced: null,
        faults: [],
        sections: [],
      };
    },
  };
}
