// The one match, or the one write-off, that a person means by a name.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { grouped } from '../../base/wording.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { adjustments, type DifferenceKind } from '../../db/schema/books.js';
import type { DecidedRow } from '../../db/schema/decisions.js';
import { movements, typedDetails } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import { idOfPair, matchesInParts, standingMovements, standingPairsOf } from '../match/standing.js';
import { storedRowsNamed } from '../row-names.js';
import { countedRowsAt, countedRowsWithIds, rowColumnsWith, rowIdArray } from '../rows.js';
import { DECIDED_ROW } from './open-rows-named.js';

const MOST_IDS_TOLD = 5;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** A revision's id and a row's, which is never shorter. */
const ID_OF_A_PAIR = /^\d{1,9}-(\d{10,18})$/;

function ambiguous(name: string, ids: string[], what: string): Refusal {
  const some = `${ids.slice(0, MOST_IDS_TOLD).join(', ')}${ids.length > MOST_IDS_TOLD ? ', …' : ''}`;
  return new Refusal(
    'bad-decision',
    message`${data(name)} is in ${grouped(ids.length)} ${what}; give the id of one (${some}), which \`daybreak trace\` shows`,
  );
}

/** The ids of the rows with this id, or else with this reference. */
async function rowIdsNamed(db: Queryable, day: Day, name: string): Promise<string[]> {
  const found = await rowsOf<{ id: string; tag: string }>(
    db,
    sql`select row_id as id, tag from (${countedRowsAt(day, await storedRowsNamed(db, day, [name]))}) as counted where ${name} in (tag, reference)`,
  );
  const byId = found.filter(({ tag }) => tag === name);
  return (byId.length ? byId : found).map(({ id }) => id);
}

const typed = (rows: SQL): SQL => sql`(select *, ${typedDetails(sql`details`)} from (${rows}) as rows) as typed`;

async function membersOf(db: Queryable, day: Day, matches: string[]): Promise<DecidedRow[]> {
  const isOfIt = sql`match = any(${sql.param(matches)}::uuid[])`;
  const whole = rowColumnsWith({ amount: sql`coalesce(whole, amount)`, whole: sql`null::numeric` });
  const members = sql`select distinct on (row_id) ${whole} from ${standingMovements(day)} and ${isOfIt} order by row_id`;
  const found = await rowsOf<{ row: DecidedRow }>(
    db,
    sql`select ${DECIDED_ROW} as row from ${typed(members)} order by row_id`,
  );
  const [booked] = await rowsOf<{ kind: DifferenceKind }>(
    db,
    sql`select kind from ${adjustments} where ${isOfIt} and kind <> 'conversion'
        union all select coalesce(rule, 'write-off') from ${standingMovements(day)} and type = 'written_off'
          and row_id = any(array(select row_id from ${movements} where ${isOfIt})) limit 1`,
  );
  return found.map(({ row }) => ({ ...row, match: matches[0], bookedAs: booked?.kind }));
}

async function matchNamed(db: Queryable, day: Day, name: string): Promise<DecidedRow[]> {
  const [, ofPair] = ID_OF_A_PAIR.exec(name) ?? [];
  const byId = ofPair ? (await standingPairsOf(db, day, [ofPair])).filter((pair) => idOfPair(pair) === name) : [];
  const ids = byId.length ? [] : await rowIdsNamed(db, day, name);
  const pairs = byId.length ? byId : await standingPairsOf(db, day, ids);
  const held = await rowsOf<{ match: string }>(
    db,
    sql`select match from ${standingMovements(day)} and type = 'matched' and match = any(array(
          select match from ${movements} where row_id = any(${rowIdArray(ids)}) ${sql`union select ${name}::uuid`.if(UUID.test(name))})) group by match`,
  );
  const joined = await matchesInParts(db, day, sql`match = any(${sql.param(held.map(({ match }) => match))}::uuid[])`);
  const partsOf = new Map(joined.flatMap(({ matches }) => matches.map((match) => [match, matches] as const)));
  const matches = [...new Set(held.map(({ match }) => partsOf.get(match) ?? [match]))];

  const all = [...pairs.map(idOfPair), ...matches.map(([first = '']) => first)];
  if (all.length > 1) throw ambiguous(name, all, 'matches');
  const [[pair], [parts]] = [pairs, matches];
  if (parts) return membersOf(db, day, parts);
  if (!pair) throw new Refusal('bad-decision', message`${data(name)} is in no match; see \`daybreak trace\``);
  const members = typed(await countedRowsWithIds(db, day, [pair.ours, pair.theirs]));
  const found = await rowsOf<{ row: DecidedRow }>(db, sql`select ${DECIDED_ROW} as row from ${members} order by side`);
  return found.map(({ row }) => ({ ...row, match: idOfPair(pair) }));
}

async function writeOffNamed(db: Queryable, day: Day, name: string): Promise<DecidedRow[]> {
  const ids = rowIdArray(await rowIdsNamed(db, day, name));
  const written = sql`select * from ${standingMovements(day)} and type = 'written_off' and row_id = any(${ids})`;
  const found = await rowsOf<{ row: DecidedRow; match: string; rule: DifferenceKind | null; decision: number }>(
    db,
    sql`select ${DECIDED_ROW} as row, match, rule, decision_id as decision from ${typed(written)} order by row_id`,
  );
  if (found.length === 0)
    throw new Refusal('bad-decision', message`${data(name)} is in no write-off; see \`daybreak trace\``);
  const tags = [...new Set(found.map(({ row }) => row.tag))];
  if (tags.length > 1 && found.some(({ decision }) => decision !== found[0]?.decision))
    throw ambiguous(name, tags, 'write-offs');
  return found.map(({ row, match, rule }) => ({ ...row, match, bookedAs: rule ?? undefined }));
}

export async function closedRowsNamed(
  db: Queryable,
  day: Day,
  names: string[],
  action: 'unmatch' | 'reopen',
): Promise<DecidedRow[]> {
  const rows = new Map<string, DecidedRow>();
  for (const name of names)
    for (const row of await (action === 'unmatch' ? matchNamed : writeOffNamed)(db, day, name)) rows.set(row.tag, row);
  return [...rows.values()];
}
