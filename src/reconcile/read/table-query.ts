import { type SQL, sql } from 'drizzle-orm';
import { addDays, type CalendarDate, endOfDay } from '../../calendar/dates.js';
import { type Database, type Queryable, rowsOf } from '../../db/database.js';
import { canHaveIndexes, createIndexAdvice, factsOf } from '../../db/indexes.js';
import { checkRowSecurity } from '../../db/row-security.js';
import { checkColumnTimeZone, requireKnownZone } from '../../db/time-zones.js';
import type { DayWindow } from '../../db/schema/reconcile.js';
import { checked, nameOf, typesOf } from '../../db/user-tables.js';
import { Refusal } from '../../base/errors.js';
import { digitsOf, knownCurrencies } from '../../money/currency.js';
import type { TableSide } from '../definition.js';

const WHITE_SPACE = ' \t\r\n\u00a0';
/** The optional columns that go into a row's details. */
const DETAILS = ['group', 'account', 'party', 'kind'] as const;
const INTEGERS = ['smallint', 'integer', 'bigint'];
const LOCAL_TIMESTAMP = 'timestamp without time zone';
const TIME_TYPES = ['timestamp with time zone', LOCAL_TIMESTAMP, 'date'];

/** The user's table, read as rows of one side. */
export interface TableQuery {
  /** Selects key, reference, amount, currency, written_currency, at and details for a business day. */
  rowsOn: (date: CalendarDate, window?: DayWindow | null) => SQL;
  /** The same and the business `date`, for the rows before a day that `opening` holds for. */
  openBefore: (firstDay: CalendarDate) => SQL;
  hasDetails: boolean;
  /** Select the references of the rows that `where` leaves out, and of those that it keeps. */
  cancelled: SQL;
  live: SQL;
  datesWithRows: (from: CalendarDate, to: CalendarDate) => Promise<CalendarDate[]>;
}

/** The digits of every currency whose minor unit is known. */
export function minorUnitDigits({ minorUnits }: TableSide): Map<string, number> {
  const known = knownCurrencies().map((code): [string, number] => [code, digitsOf(code)]);
  return new Map([...known, ...(typeof minorUnits === 'object' ? Object.entries(minorUnits) : [])]);
}

/** Not null, NaN or infinite. PostgreSQL sorts NaN above every number, and before 14 has no infinite numeric to name. */
export const IS_AN_AMOUNT = sql.raw('(amount > -1e100 and amount < 1e100)');

export function currencyCodeOf(written: SQL): SQL {
  return sql`upper(btrim(${written}))`;
}

function amountOf(side: TableSide, currency: SQL): SQL {
  if (!side.minorUnits) return sql`${side.amount}::numeric`;
  const digits = [...minorUnitDigits(side)];
  const branches = [...new Set(digits.map(([, count]) => count))]
    .filter((count) => count !== 2)
    .map((count) => {
      const codes = digits.filter(([, own]) => own === count).map(([code]) => code);
      return sql`when ${currency} = any(${sql.param(codes)}::text[]) then ${`1e-${count}`}::numeric`;
    });
  return sql`${side.amount}::numeric * case ${sql.join(branches, sql` `)} else 0.01 end`;
}

/** The business day that an instant falls in. */
export function businessDayOf(instant: SQL, zone: string, cutOff: string | undefined): SQL {
  return sql`((${instant} at time zone ${zone}) + (interval '24:00' - ${cutOff ?? '24:00'}::interval))::date`;
}

/** The instant of a row. A date stands for its start in the zone of the business day. */
function instantOf({ at, columnTimeZone = 'UTC' }: TableSide, atType: string, zone: string): SQL {
  if (atType === 'date') return sql`(${at}::timestamp at time zone ${zone})`;
  return atType === LOCAL_TIMESTAMP ? sql`(${at} at time zone ${columnTimeZone})` : sql`${at}`;
}

/** Whether a row's timestamp is in [start, end), in the form that an index can be searched by. */
function isWithin({ at, columnTimeZone = 'UTC' }: TableSide, atType: string, start: Date, end: Date): SQL {
  const [from, to] = [start.toISOString(), end.toISOString()];
  // PostgreSQL drops the Z of a bound to compare it with a timestamp that has no zone.
  if (atType !== LOCAL_TIMESTAMP || columnTimeZone === 'UTC') return sql`${at} >= ${from} and ${at} < ${to}`;
  // Local times are out of order when the clocks change, so the index finds a little more and the instant decides.
  const local = (bound: string): SQL => sql`(${bound}::timestamptz at time zone ${columnTimeZone})`;
  const instant = sql`(${at} at time zone ${columnTimeZone})`;
  return sql`${at} between ${local(from)} - interval '3 hours' and ${local(to)} + interval '3 hours'
    and ${instant} >= ${from} and ${instant} < ${to}`;
}

/** Warns if finding a day's rows must scan the table. The indexes under a view or a foreign table cannot be seen. */
export async function indexWarnings(db: Database, setting: string, side: TableSide): Promise<string[]> {
  const [facts, at] = [await factsOf(db, side.table), nameOf(side.at, db.casing)];
  if (!canHaveIndexes(facts) || facts.indexes.some(({ columns }) => columns[0] === at)) return [];
  return [`${setting}.at has no index, so each day scans the table; ${createIndexAdvice(facts, side.table, [at])}`];
}

/** Checks the table against the database. `setting` names it in messages. */
export async function tableQuery(
  db: Queryable,
  setting: string,
  side: TableSide,
  jobsZone: string,
): Promise<TableQuery> {
  const { timeZone: zone = jobsZone, cutOff } = side;
  const described = DETAILS.flatMap((name) => (side[name] ? [{ name, column: side[name] }] : []));
  const others = [
    ...described.map(({ column }) => column),
    side.id,
    side.reference,
    ...(typeof side.currency === 'string' ? [] : [side.currency]),
  ];
  const [amountType = '', atType = ''] = await typesOf(db, setting, side.table, [side.amount, side.at, ...others]);
  if (amountType !== 'numeric' && !INTEGERS.includes(amountType)) {
    throw new Refusal(
      'unfit-database',
      `${setting}.amount is a ${amountType} column, which is not exact; use a numeric or an integer one`,
    );
  }
  if (INTEGERS.includes(amountType) && side.minorUnits === undefined) {
    throw new Refusal(
      'unfit-database',
      `${setting}.amount is an integer column; set \`minorUnits\` to say whether 1050 in it means 10.50`,
    );
  }
  if (!TIME_TYPES.includes(atType)) {
    throw new Refusal('unfit-database', `${setting}.at is a ${atType} column; use a timestamp or a date`);
  }
  if (atType === LOCAL_TIMESTAMP) await checkColumnTimeZone(db, setting, 'at', side.columnTimeZone);
  await requireKnownZone(db, setting, zone);

  const instant = instantOf(side, atType, zone);
  const between = (from: CalendarDate, to: CalendarDate): SQL =>
    atType === 'date'
      ? sql`${side.at} between ${from} and ${to}`
      : isWithin(side, atType, endOfDay(addDays(from, -1), zone, cutOff), endOfDay(to, zone, cutOff));
  const writtenCurrency = sql`${side.currency}::text collate "C"`;
  const currency = currencyCodeOf(writtenCurrency);

  const reference = sql`coalesce(btrim(${side.reference}::text, ${WHITE_SPACE}), '') collate "C"`;
  const fields = described.map(
    ({ name, column }) => sql`${name}::text, nullif(btrim(${column}::text, ${WHITE_SPACE}), '')`,
  );
  const details = fields.length
    ? sql`nullif(jsonb_strip_nulls(jsonb_build_object(${sql.join(fields, sql`, `)})), '{}')::text`
    : sql`null::text`;
  const isWanted = sql`(${side.where ?? sql`true`})`;
  const wasOpen = sql`(${side.opening ?? sql`false`})`;
  if (side.where ?? side.opening)
    await checked(setting, rowsOf(db, sql`select from ${side.table} where ${isWanted} and ${wasOpen} limit 0`));
  await checkRowSecurity(db, setting, side);

  const columns = sql`${side.id}::text as key, ${reference} as reference, ${amountOf(side, currency)} as amount, ${currency} as currency,
    ${writtenCurrency} as written_currency, ${instant} as at, ${details} as details`;
  const day = businessDayOf(instant, zone, atType === 'date' ? undefined : cutOff);
  return {
    rowsOn: (date, window) => sql`
      select ${columns}
      from ${side.table} where ${window && atType !== 'date' ? isWithin(side, atType, new Date(window.from), new Date(window.to)) : between(date, date)} and ${isWanted}`,
    openBefore: (firstDay) =>
      sql`select ${columns}, ${day} as date from ${side.table} where ${day} < ${firstDay} and ${isWanted} and ${wasOpen}`,
    hasDetails: fields.length > 0,
    cancelled: sql`select ${reference} from ${side.table} where ${isWanted} is not true`,
    live: sql`select ${reference} from ${side.table} where ${isWanted}`,
    datesWithRows: async (from, to) => {
      const dates = await rowsOf<{ date: CalendarDate }>(
        db,
        sql`select distinct to_char(${day}, 'YYYY-MM-DD') as date from ${side.table} where ${between(from, to)} and ${isWanted}`,
      );
      return dates.map(({ date }) => date);
    },
  };
}
