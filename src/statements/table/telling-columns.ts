// Watches the columns that have no role for words that would change the result: a direction, or a status.
import { data, message, setting } from '../../base/message.js';
import type { Amount } from '../../money/amount.js';
import { cellAt, valuesIn } from './cells.js';
import type { Layout } from './layout.js';
import type { CsvRecord } from './records.js';
import { refusalAt, type Sheet } from './sheet.js';
import {
  CLEAR_DEBIT_WORDS,
  CREDIT_WORDS,
  DEBIT_WORDS,
  NOT_BOOKED_WORDS,
  OUTGOING_KINDS,
  plain,
  wordOf,
} from './words.js';

const MOST_WORDS = 30;
/** "Debit" is also a kind of card. */
const KIND_OF_CARD = /card|funding|method|scheme/;
const MAY_BE_DIRECTION = /^$|type|direction|indicator|sign|flow/;
/** A payment is booked although its payout or its parcel is still pending. */
const OTHER_STATUS = /payout|deposit|settle|dispute|refund|review|check|3ds|fulfil|ship|deliver|address|card|receipt/;

/** Where a word first stood beside a positive amount, and whether it ever stood beside a negative one. */
interface Sighting {
  cell: string;
  positiveAt?: number;
  hasNegative: boolean;
  line: number;
}

/** The columns without a role that hold a few words over and over, and the column of kinds. */
export function wordColumns({ names, sample }: Sheet, { columns, rivals, datedBy }: Layout): number[] {
  const taken = [...Object.values({ ...columns, kind: undefined, party: undefined }), ...rivals, datedBy];
  return names.where((place) => {
    const values = taken.includes(place) ? undefined : valuesIn(sample, place, MOST_WORDS);
    return values !== undefined && values.length <= MOST_WORDS && !values.every((value) => /\d/.test(value));
  });
}

/** As in a column called `收/支` or `In/Ut`. */
function isOneOfHeading(word: string, heading: string): boolean {
  const halves = heading.split('/').map(plain);
  return halves.length === 2 && halves.some((half) => half !== '' && word.startsWith(half));
}

/** The word for which a column looks like the direction of amounts that were all read as they are written. */
function directionIn(heading: string, words: Map<string, Sighting>, isSigned: boolean): Sighting | undefined {
  if (KIND_OF_CARD.test(plain(heading))) return undefined;
  const unsigned = [...words].filter(([, { positiveAt, hasNegative }]) => positiveAt && !hasNegative);
  const first = (test: (word: string) => boolean): Sighting | undefined => unsigned.find(([word]) => test(word))?.[1];
  const clear = first((word) => CLEAR_DEBIT_WORDS.has(word));
  if (clear || isSigned) return clear;
  const filled = [...words.keys()].filter(Boolean);
  if (filled.length > 2) return first((word) => OUTGOING_KINDS.has(word));
  const hasCredit = filled.some((word) => CREDIT_WORDS.has(word));
  // A lone letter or dash under an unknown name could be anything.
  const isLikely = hasCredit || MAY_BE_DIRECTION.test(plain(heading));
  return first(
    (word) =>
      OUTGOING_KINDS.has(word) ||
      (DEBIT_WORDS.has(word) && (word === '-' ? hasCredit : isLikely || (word === 'd' && filled.length === 1))) ||
      (word !== '' && filled.every((one) => isOneOfHeading(one, heading))) ||
      (words.has('') && filled.length === 1 && ['cr', 'credit', '+'].includes(word)),
  );
}

function statusIn(heading: string, words: Map<string, Sighting>): Sighting | undefined {
  if (OTHER_STATUS.test(plain(heading))) return undefined;
  const isFlag = NOT_BOOKED_WORDS.has(plain(heading));
  return [...words].find(([word]) => NOT_BOOKED_WORDS.has(word) || (isFlag && /^(?:true|yes|y|1)$/.test(word)))?.[1];
}

export class TellingColumns {
  private readonly watched: { place: number; cells: Map<string, Sighting> }[];
  private readonly asks: { direction: boolean; status: boolean };
  private isSigned = false;

  constructor(
    private readonly sheet: Sheet,
    layout: Layout,
  ) {
    const { columns, ruledOut, creditSign } = layout;
    const isAsWritten = columns.amount !== undefined && columns.direction === undefined;
    this.asks = {
      direction: isAsWritten && !creditSign && !ruledOut.includes('direction'),
      status: columns.status === undefined && !ruledOut.includes('status'),
    };
    const places = this.asks.direction || this.asks.status ? wordColumns(sheet, layout) : [];
    this.watched = places.map((place) => ({ place, cells: new Map() }));
  }

  see(record: CsvRecord, amount: Amount): void {
    const isNegative = amount.startsWith('-');
    this.isSigned ||= isNegative;
    for (const { place, cells } of this.watched) {
      const cell = cellAt(record, place);
      let sighting = cells.get(cell);
      if (!sighting && cells.size > 10 * MOST_WORDS) continue;
      if (!sighting) cells.set(cell, (sighting = { cell, line: record.line, hasNegative: false }));
      if (isNegative) sighting.hasNegative = true;
      else if (!sighting.positiveAt && /[1-9]/.test(amount)) sighting.positiveAt = record.line;
    }
  }

  /** Call after the last record. */
  end(): void {
    const { sheet, asks } = this;
    for (const { place, cells } of this.watched) {
      const [heading, column] = [sheet.names.written[place] ?? '', sheet.names.describe(place)];
      const words = new Map([...cells.values()].map((sighting) => [wordOf(sighting.cell), sighting]));
      const direction = asks.direction ? directionIn(heading, words, this.isSigned) : undefined;
      if (direction) {
        throw refusalAt(
          sheet,
          direction.positiveAt ?? direction.line,
          message`the amount has no minus, and ${column} says ${data(direction.cell)}; set ${setting('columns.direction')} to that column if it tells money out from money in, or to false if it does not`,
        );
      }
      const status = asks.status ? statusIn(heading, words) : undefined;
      if (status) {
        throw refusalAt(
          sheet,
          status.line,
          message`${column} says ${data(status.cell)}; set ${setting('columns.status')} to that column if it tells whether money moved, or to false if every row counts`,
        );
      }
    }
  }
}
