// The open rows that could settle a break, by the same evidence as the rules go by.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { type Database, rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import type { Side } from '../../db/schema/deliveries.js';
import type { CandidateSet } from '../../db/schema/reconcile.js';
import { transaction } from '../../db/transaction.js';
import type { Amount } from '../../money/amount.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { LineEvidence } from '../match/evidence/line-evidence.js';
import type { Item } from '../match/evidence/our-rows.js';
import { FINDING_OF_RULE, weigh, type Weighed } from '../match/evidence/why.js';
import { freeRows } from '../match/free-rows.js';
import { evidenceOfLines, loadOurRows } from '../match/load-evidence.js';
import { fitsOfPayer } from '../match/rules/party.js';
import { byRemittance } from '../match/rules/remittance.js';
import { openIn } from '../open-items.js';
import { type OpenRow, openRowsWithIds } from './open-rows.js';

const MOST_COUNTERPARTS = 10;
const MOST_COMPARED = 50;

type Shown = OpenRow & { reference: string };

export interface Counterpart extends Shown {
  why: string;
  /** Other rows of ours that would be in the same match. */
  together: Shown[];
}

export interface Counterparts {
  /** Likeliest first. */
  found: Counterpart[];
  /** Why there is none. */
  whyNone?: string;
}

/** A line, and rows of ours that it could settle. */
type Offered = Weighed & { line: Item; rows: Item[] };

/** The rows that a line names or fits, alone or together. `others` are weighed in any case. */
function offersOf(evidence: LineEvidence, others: Item[]): Offered[] {
  const { line, ours, customers, moneys, named, surelyNamed } = evidence;
  const singles = [
    ...others,
    ...named.flatMap(({ rows }) => rows),
    ...evidence.mistyped(),
    ...customers.flatMap((customer) => [
      ...moneys.flatMap((money) => ours.ofWithAmount(customer, money).slice(0, MOST_COMPARED)),
      ...ours.of(customer).slice(0, MOST_COMPARED),
    ]),
    ...moneys.flatMap((money) => ours.withAmount(money).slice(0, MOST_COMPARED)),
  ];
  const byName = byRemittance(evidence);
  const sets = [
    ...(byName.is === 'match' ? [byName.rows] : 'offers' in byName ? byName.offers : []),
    ...fitsOfPayer(evidence, []),
    surelyNamed.flat(),
  ];
  const all = [...sets.filter((rows) => rows.length > 1), ...singles.map((row) => [row])];
  const distinct = new Map(all.map((rows) => [String(rows.map(({ id }) => id).sort()), rows]));
  return [...distinct.values()]
    .map((rows) => ({ ...weigh(evidence, rows), line, rows }))
    .filter(({ weight }) => weight > 0);
}

const likeliestFirst = (one: Offered, other: Offered): number =>
  other.weight - one.weight || one.daysApart - other.daysApart;

function explainNone(side: Side, evidence: LineEvidence | undefined): string {
  if (side === 'ours' || !evidence)
    return 'No open line names it, comes from its customer, or is within 3% of its amount.';
  const [customer] = evidence.customers;
  const payer = customer
    ? `${customer} has no open row`
    : evidence.line.party
      ? 'its payer is no known customer'
      : 'it names no payer';
  return `It names no open row, ${payer}, and no row that it could be for is within 3% of its amount.`;
}

export function counterpartsOf(db: Database, job: ReconcileJob, day: Day, name: string): Promise<Counterparts> {
  return transaction(db, async (tx) => {
    await planForManyRows(tx);
    const open = sql`select * from (${freeRows(job, day, 0)}) as free where is_open`;
    const [subject] = await rowsOf<{
      id: string;
      side: Side;
      amount: Amount;
      currency: string;
      reference: string;
      sets: CandidateSet[] | null;
    }>(
      tx,
      sql`select row_id as id, side, amount, currency, reference, candidate_sets as sets from ${openIn(day.run.id)} as open
          where tag = ${name} or reference = ${name} order by tag <> ${name}, side limit 1`,
    );
    if (!subject) throw new Refusal('bad-request', message`${data(name)} is no open row; see \`daybreak breaks\``);
    const { id, side, amount, currency, reference } = subject;
    const inSets = sql`tag = any(${sql.param((subject.sets ?? []).flatMap(({ ids }) => ids))}::text[])`;
    const isNear = sql`(currency = ${currency} and abs(amount - ${amount}::numeric) <= abs(amount) * 0.03)`;
    const nearest = sql`select row_id from (${open}) as near where side = 'ours' and (${isNear} or reference = ${reference}) order by abs(amount - ${amount}::numeric) limit ${MOST_COMPARED}`;
    const isOther = side === 'ours' ? sql`row_id = ${id}` : sql`${inSets} or row_id in (${nearest})`;

    const ours = await loadOurRows(tx, job, day, open);
    const others = await rowsOf<{ id: string; reference: string }>(
      tx,
      sql`select row_id as id, reference from (${open}) as rows where ${isOther}`,
    );
    const weighed = others.flatMap(
      (other) => ours.withReference(other.reference).find((row) => row.id === other.id) ?? [],
    );
    const lines: SQL = side === 'ours' ? open : sql`${open} and row_id = ${id}`;
    let best: Offered[] = [];
    let last: LineEvidence | undefined;
    for await (const evidence of evidenceOfLines(tx, day, ours, lines)) {
      last = evidence;
      // Our row is weighed against every line, and looked for in the sets of those that have anything to do with it.
      if (side === 'ours' && weigh(evidence, weighed).weight <= 0) continue;
      const groups = (subject.sets ?? [])
        .filter(({ ids, rows }) => ids.length === rows && side === 'theirs')
        .map(({ ids }) => weighed.filter(({ tag }) => ids.includes(tag)));
      const tied = groups
        .filter((rows) => rows.length > 1)
        .map((rows) => {
          const found = weigh(evidence, rows);
          return {
            ...found,
            why: found.why.replace('no shared reference', String(FINDING_OF_RULE['group'])),
            weight: found.weight + 8,
            line: evidence.line,
            rows,
          };
        });
      const offers = [...tied, ...offersOf(evidence, weighed)].filter(
        ({ rows }) => side === 'theirs' || rows.some((row) => row.id === id),
      );
      best = [...best, ...offers].sort(likeliestFirst).slice(0, MOST_COUNTERPARTS);
    }

    const tags = best.flatMap(({ line, rows }) => [line, ...rows].map(({ tag }) => tag));
    const shown = new Map((await openRowsWithIds(tx, day, 'now', tags)).map((row) => [row.id, row]));
    const found = best.flatMap(({ line, rows, why }) => {
      const members = side === 'ours' ? [line, ...rows.filter((row) => row.id !== id)] : rows;
      const [first, ...together] = members.flatMap(({ tag }) => shown.get(tag) ?? []);
      return first ? { ...first, why, together } : [];
    });
    return found.length ? { found } : { found, whyNone: explainNone(side, last) };
  });
}
