// The open rows that could settle a break, by the same evidence as the rules go by.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { type Database, type Queryable, rowsOf } from '../../db/database.js';
import { planForManyRows } from '../../db/many-rows.js';
import type { Side } from '../../db/schema/deliveries.js';
import type { CandidateSet } from '../../db/schema/reconcile.js';
import { transaction } from '../../db/transaction.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { LineEvidence } from '../match/evidence/line-evidence.js';
import { explainNone, likeliestFirst, MOST_COMPARED, type Offered, offersOf } from '../match/evidence/offers.js';
import { NEAR_PERCENT, weigh } from '../match/evidence/why.js';
import { freeRows, weaknessOf } from '../match/free-rows.js';
import { evidenceOfLines, loadOurRows } from '../match/load-evidence.js';
import { openIn } from '../open-items.js';
import { storedRowsNamed } from '../row-names.js';
import { countedRowsAt, rowIdArray } from '../rows.js';
import { type OpenRow, openRowsWithIds } from './open-rows.js';

const MOST_COUNTERPARTS = 10;
/** Of each side. Somebody is waiting for the answer, so of more open rows only the likeliest are weighed. */
const MOST_WEIGHED = 5000;
/** A shorter number in a text is as likely to be something else. */
const SHORTEST_REFERENCE = 5;

type Shown = OpenRow & { reference: string };

export interface Counterpart extends Shown {
  why: string;
  reasons: Offered['reasons'];
  /** Another row, or set of rows, fits at least as well. */
  hasRival: boolean;
  /** Other rows of ours that would be in the same match. */
  together: Shown[];
}

export interface Counterparts {
  /** Likeliest first. */
  found: Counterpart[];
  /** Why there is none. */
  whyNone?: string;
  /** References in a line's text that are of rows of ours which are settled, so that it may be a second payment. */
  namesSettled: string[];
}

/** The row that counterparts are looked for. `sets` are what the rule for groups has tied it to. */
interface Subject extends Pick<Shown, 'amount' | 'currency' | 'reference'> {
  id: string;
  side: Side;
  text: string;
  party: string | null;
  sets: CandidateSet[] | null;
}

/** Roughly: one has the other's number in its text, and their parties begin alike. */
function likenessTo({ side, reference, text, party }: Subject): SQL {
  const numberIn = (value: SQL): SQL => sql`nullif(ltrim(substring(${value} from '(\\d+)\\D*$'), '0'), '')`;
  const isNamed =
    side === 'ours'
      ? sql`position(${numberIn(sql`${reference}::text`)} in concat_ws(' ', reference, text)) > 0`
      : sql`position(${numberIn(sql`reference`)} in ${text}::text) > 0`;
  return sql`((${isNamed} and side <> ${side}) is true)::integer * 2 + ((lower(left(details ->> 'party', 6)) = lower(left(${party}::text, 6))) is true)::integer`;
}

function withRivals<Offer extends Offered & { hasRival?: boolean }>(
  offers: Offer[],
): (Offer & { hasRival: boolean })[] {
  const [best, second] = offers.toSorted(likeliestFirst);
  const isAhead = (offer: Offer): boolean => offer === best && offer.weight > (second?.weight ?? 0);
  return offers.map((offer) => ({ ...offer, hasRival: offer.hasRival === true || !isAhead(offer) }));
}

async function settledNamedIn(db: Queryable, day: Day, text: string): Promise<string[]> {
  const words = text.split(/[\s,;()]+/).filter((word) => /\d/.test(word) && word.length >= SHORTEST_REFERENCE);
  const stored = await storedRowsNamed(db, day, words.slice(0, MOST_COMPARED), 'ours');
  if (stored.length === 0) return [];
  const found = await rowsOf<{ reference: string }>(
    db,
    sql`select reference from (${countedRowsAt(day, stored)}) as counted where row_id = any(${rowIdArray(stored.map(({ id }) => id))})
        except select reference from ${openIn(day.run.id, { references: words })} as open where side = 'ours' order by 1`,
  );
  return found.map(({ reference }) => reference);
}

export function counterpartsOf(db: Database, job: ReconcileJob, day: Day, name: string): Promise<Counterparts> {
  return transaction(db, async (tx) => {
    await planForManyRows(tx);
    const open = sql`select * from (${freeRows(job, day, 0)}) as free where is_open`;
    const weaknessOfGroups = weaknessOf(job.rules.findIndex(({ by }) => by === 'group'));
    const [subject] = await rowsOf<Subject>(
      tx,
      sql`select row_id as id, side, amount, currency, reference, concat_ws(' ', reference, text) as text, party, ties -> ${String(weaknessOfGroups)}::text -> 'sets' as sets from ${openIn(day.run.id, { tags: [name], references: [name] })} as open
          where tag = ${name} or reference = ${name} order by tag <> ${name}, side limit 1`,
    );
    if (!subject) throw new Refusal('bad-request', message`${data(name)} is no open row; see \`daybreak breaks\``);
    const { id, side, amount, currency, reference } = subject;
    const inSets = sql`tag = any(${sql.param((subject.sets ?? []).flatMap(({ ids }) => ids))}::text[])`;
    const isNear = sql`(currency = ${currency} and abs(amount - ${amount}::numeric) <= abs(amount) * ${NEAR_PERCENT}::numeric / 100)`;
    const nearest = sql`select row_id from (${open}) as near where side = 'ours' and (${isNear} or reference = ${reference}) order by abs(amount - ${amount}::numeric) limit ${MOST_COMPARED}`;
    const others =
      side === 'ours'
        ? [id]
        : (
            await rowsOf<{ id: string }>(
              tx,
              sql`select row_id as id from (${open}) as rows where ${inSets} or row_id in (${nearest})`,
            )
          ).map((row) => row.id);

    const likeliest = (of: Side, first: string[]): SQL =>
      sql`${open} and side = ${of} order by row_id = any(${rowIdArray(first)}) desc, ${likenessTo(subject)} desc, abs(amount - ${amount}::numeric) limit ${MOST_WEIGHED}`;
    const ours = await loadOurRows(tx, job, day, likeliest('ours', others));
    const weighed = others.flatMap((other) => ours.withId(other) ?? []);
    const lines: SQL = side === 'ours' ? likeliest('theirs', []) : sql`${open} and row_id = ${id}`;
    let best: (Offered & { hasRival: boolean })[] = [];
    let last: LineEvidence | undefined;
    const groups = (subject.sets ?? [])
      .filter(({ ids, rows }) => ids.length === rows && side === 'theirs')
      .map(({ ids }) => weighed.filter(({ tag }) => ids.includes(tag)));
    for await (const page of evidenceOfLines(tx, day, ours, lines)) {
      last = page.at(-1) ?? last;
      // Our row is weighed against every line, and looked for in the sets of those that have anything to do with it.
      const offers = page
        .filter((evidence) => side === 'theirs' || weigh(evidence, weighed).weight > 0)
        .flatMap((evidence) => withRivals(offersOf(evidence, weighed, groups)))
        .filter(({ rows }) => side === 'theirs' || rows.some((row) => row.id === id));
      best = [...best, ...offers].sort(likeliestFirst).slice(0, MOST_COUNTERPARTS);
    }

    const tags = best.flatMap(({ line, rows }) => [line, ...rows].map(({ tag }) => tag));
    const shown = new Map((await openRowsWithIds(tx, day, 'now', tags)).map((row) => [row.id, row]));
    const found = withRivals(best).flatMap(({ line, rows, why, reasons, hasRival }) => {
      const members = side === 'ours' ? [line, ...rows.filter((row) => row.id !== id)] : rows;
      const [first, ...together] = members.flatMap(({ tag }) => shown.get(tag) ?? []);
      return first ? { ...first, why, reasons, hasRival, together } : [];
    });
    const namesSettled = side === 'theirs' ? await settledNamedIn(tx, day, subject.text) : [];
    return { found, namesSettled, ...(found.length === 0 && { whyNone: explainNone(side, last) }) };
  });
}
