// The journal entries that some figures come to, and how they follow on from those already exported. It is pure.
import { groupedBy } from '../../base/grouped-by.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { type AdjustmentKind, DIFFERENCE_KINDS, type DifferenceKind } from '../../db/schema/books.js';
import type { Side } from '../../db/schema/deliveries.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import { type Amount, compare, formatAmount, isZero, negate, sum } from '../../money/amount.js';
import type { ReconcileJob } from '../definition.js';
import { type Figure, isArrival, totalOf } from './figures.js';
import type { Ledger } from './settings.js';

export interface Posting {
  role: keyof Ledger;
  account: string;
  /** A debit is positive. */
  amount: Amount;
}

/** Its postings add up to nothing. */
export interface JournalEntry {
  /** Short enough for any accounting package. It never names two different entries. */
  id: string;
  date: CalendarDate;
  currency: string;
  /** Such as `Settlements`. A day has one entry for each subject and currency. */
  subject: string;
  description: string;
  postings: Posting[];
  /** The id of the entry that it takes back. */
  reverses?: string;
}

const ROLE_OF: Record<AdjustmentKind, keyof Ledger> = {
  fee: 'fee',
  fx: 'fx',
  conversion: 'fx',
  discount: 'discount',
  rounding: 'rounding',
  'write-off': 'writeOff',
};

const TITLE_OF: Record<DifferenceKind, string> = {
  fee: 'Fees',
  fx: 'Exchange differences',
  discount: 'Discounts',
  rounding: 'Rounding',
  'write-off': 'Write-offs',
};

/** What an entry is of, and the amounts that it posts. The rest goes to `balancedBy`. */
type Draft = [subject: string, amounts: [keyof Ledger, Amount][], balancedBy: keyof Ledger];

/** For one day and currency. */
function draftsOf(figures: Figure[]): Draft[] {
  const of = (figure: Figure['figure'], side: Side, kind?: AdjustmentKind): Amount =>
    totalOf(
      figures.filter(
        (one) => one.figure === figure && one.side === side && (!kind || (one.kind || 'write-off') === kind),
      ),
    );
  return [
    [
      'Settlements',
      [
        ['ours', of('matched', 'ours')],
        ['fx', negate(of('difference', 'theirs', 'conversion'))],
      ],
      'theirs',
    ],
    ['Fees deducted', [['fee', totalOf(figures.filter(isArrival('theirs')), 'deducted')]], 'theirs'],
    ...DIFFERENCE_KINDS.map((kind): Draft => {
      const ofTheirs = sum([of('difference', 'theirs', kind), negate(of('written_off', 'theirs', kind))]);
      return [
        TITLE_OF[kind],
        [
          ['ours', of('written_off', 'ours', kind)],
          ['theirs', ofTheirs],
        ],
        ROLE_OF[kind],
      ];
    }),
  ];
}

/** One entry for each day, currency and subject. */
export function entriesOf(figures: Figure[], job: Pick<ReconcileJob, 'app' | 'name' | 'ledger'>): JournalEntry[] {
  return [...groupedBy(figures, ({ date, currency }) => `${date} ${currency}`)].flatMap(([key, own]) => {
    const [date = '', currency = ''] = key.split(' ');
    return draftsOf(own).flatMap(([subject, amounts, balancedBy]) => {
      const postings = [...amounts, [balancedBy, negate(sum(amounts.map(([, amount]) => amount)))] as const]
        .filter(([, amount]) => !isZero(amount))
        .map(([role, amount]) => ({ role, account: job.ledger[role], amount: formatAmount(amount, currency) }))
        .sort((one, other) => compare(other.amount, one.amount));
      const id = `${date.slice(2).replaceAll('-', '')}-${fingerprintOf([job.app, job.name, currency, subject]).slice(0, 8)}`;
      return postings.length ? { id, date, currency, subject, description: `${subject}, ${job.name}`, postings } : [];
    });
  });
}

const placeOf = ({ date, currency, subject }: JournalEntry): string => `${date} ${currency} ${subject}`;

/** An account or a job that is renamed changes no entry that has been exported. */
const moneyOf = (entry: JournalEntry | undefined): string =>
  String(entry?.postings.map(({ role, amount }) => `${role} ${amount}`).sort());

/** What must be added to the entries that were exported, in their order, so that together they come to those due. */
export function entriesToAdd(exported: JournalEntry[], due: JournalEntry[]): JournalEntry[] {
  const [history, wanted] = [groupedBy(exported, placeOf), new Map(due.map((entry) => [placeOf(entry), entry]))];
  return [...new Set([...history.keys(), ...wanted.keys()])].flatMap((place) => {
    const [earlier, entry] = [history.get(place) ?? [], wanted.get(place)];
    const last = earlier.at(-1);
    const standing = last?.reverses ? undefined : last;
    if (moneyOf(standing) === moneyOf(entry)) return [];
    const version = earlier.filter(({ reverses }) => !reverses).length + 1;
    const reversal = standing && {
      ...standing,
      id: `${standing.id}R`,
      reverses: standing.id,
      description: `Reversal of ${standing.id}: ${standing.description}`,
      postings: standing.postings.map((posting) => ({ ...posting, amount: negate(posting.amount) })).reverse(),
    };
    return [
      reversal ?? [],
      entry ? { ...entry, id: earlier[0] ? `${earlier[0].id}-${version}` : entry.id } : [],
    ].flat();
  });
}
