import { type Amount, areEqual, negate, sum } from '../money/amount.js';

/** One statement, as a step in its account's balance. */
export interface Link {
  /** Where the statement begins. `member` is its file within a zip. */
  place: { member?: string; line: number };
  /** Of its balances, or empty. */
  date: string;
  opening?: Amount;
  closing?: Amount;
  /** Only where it overlaps a statement that was read before it: the sum of the entries that it alone has. */
  added?: Amount;
}

/** Two neighbours of which the second does not open where the first closed. */
export interface Gap {
  before: Link;
  after: Link;
}

interface NumberedLink extends Link {
  /** Rises in the order of reading. */
  number: number;
  /** The date of the account's first statement in the same file. */
  fileDate: string;
}

/** Of two that overlap, the one read later is trimmed: 0 → 30 leads to 10 → 40 if the second adds only 10. */
function leadsTo(first: NumberedLink, second: NumberedLink): boolean {
  let [end, start] = [first.closing, second.opening];
  if (second.number > first.number && second.added && second.closing)
    start = sum([second.closing, negate(second.added)]);
  if (first.number > second.number && first.added && first.opening) end = sum([first.opening, first.added]);
  return end !== undefined && start !== undefined && areEqual(end, start);
}

/** Each statement of an account must open where its neighbour closed. Otherwise one between them is lost. */
export class BalanceChain {
  private readonly accounts = new Map<string, NumberedLink[]>();

  add(account: string, link: Link): void {
    const links = this.accounts.get(account) ?? [];
    const last = links.at(-1);
    const fileDate = last && last.place.member === link.place.member ? last.fileDate : link.date;
    links.push({ ...link, number: links.length, fileDate });
    this.accounts.set(account, links);
  }

  /** The files of a zip are taken by date. Within a file, statements may run from the oldest or from the newest. */
  check(): { compared: number; gaps: Gap[] } {
    const pairs = [...this.accounts.values()].flatMap((links) =>
      links
        .toSorted((one, other) => one.fileDate.localeCompare(other.fileDate))
        .flatMap((after, at, sorted) => {
          const before = sorted[at - 1];
          return before?.closing !== undefined && after.opening !== undefined ? [{ before, after }] : [];
        }),
    );
    return {
      compared: pairs.length,
      gaps: pairs.filter(({ before, after }) => !leadsTo(before, after) && !leadsTo(after, before)),
    };
  }
}
