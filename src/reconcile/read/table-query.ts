import { type SQL, sql } from 'drizzle-orm';
import { addDays, type CalendarDate, endOfDay } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { checked, typesOf } from '../../db/user-tables.js';
import { Refusal } from '../../base/errors.js';
import { digitsOf, knownCurrencies } from '../../money/currency.js';
import type { TableSide } from '../definition.js';

const WHITE_SPACE = ' \t\r\n\u00a0';
const INTEGERS = ['smallint', 'integer', 'bigint'];
const TIME_TYPES = ['timestamp with time zone', 'timestamp without time zone', 'date'];

/** The user's table, read as rows of one side. */
export interface TableQuery {
  /** Selects key, reference, amount, currency, written_currency, at and details for a business day. */
  rowsOn: (date: CalendarDate) => SQL;
  /** Selects the references of rows that `where` leaves out. */
  cancelled: SQL;
  datesWithRows: (from: CalendarDate, to: CalendarDate) => Promise<CalendarDate[]>;
}

/** The digits of every currency whose minor unit is known. */
export function minorUnitDigits({ minorUnits }: TableSide): Map<string, number> {
  const known = knownCurrencies().map((code): [string, number] => [code, digitsOf(code)]);
  return new Map([...known, ...(typeof minorUnits === 'object' ? Object.entries(minorUnits) : [])]);
}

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

/** Checks the table against the database. `setting` names it in messages. */
export async function tableQuery(
  db: Queryable,
  setting: string,
  side: TableSide,
  jobsZone: string,
): Promise<TableQuery> {
  const { timeZone: zone = jobsZone, cutOff } = side;
  const others = [
    ...(side.group ? [side.group] : []),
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

  // A timestamp without a zone is UTC, as Drizzle writes it. PostgreSQL drops the Z of a bound to compare it with one.
  const instant =
    {
      date: sql`(${side.at}::timestamp at time zone ${zone})`,
      'timestamp without time zone': sql`(${side.at} at time zone 'UTC')`,
    }[atType] ?? sql`${side.at}`;
  const between = (from: CalendarDate, to: CalendarDate): SQL =>
    atType === 'date'
      ? sql`${side.at} between ${from} and ${to}`
      : sql`${side.at} >= ${endOfDay(addDays(from, -1), zone, cutOff).toISOString()} and ${side.at} < ${endOfDay(to, zone, cutOff).toISOString()}`;
  const writtenCurrency = sql`${side.currency}::text collate "C"`;
  const currency = currencyCodeOf(writtenCurrency);

  const reference = sql`coalesce(btrim(${side.reference}::text, ${WHITE_SPACE}), '') collate "C"`;
  const group = side.group && sql`nullif(btrim(${side.group}::text, ${WHITE_SPACE}), '')`;
  const details = group
    ? sql`case when ${group} is not null then jsonb_build_object('group', ${group})::text end`
    : sql`null::text`;
  const isWanted = sql`(${side.where ?? sql`true`})`;
  if (side.where) await checked(setting, rowsOf(db, sql`select from ${side.table} where ${isWanted} limit 0`));

  return {
    rowsOn: (date) => sql`
      select ${side.id}::text as key, ${reference} as reference, ${amountOf(side, currency)} as amount, ${currency} as currency,
        ${writtenCurrency} as written_currency, ${instant} as at, ${details} as details
      from ${side.table} where ${between(date, date)} and ${isWanted}`,
    cancelled: sql`select ${reference} from ${side.table} where ${isWanted} is not true`,
    datesWithRows: async (from, to) => {
      const day = businessDayOf(instant, zone, atType === 'date' ? undefined : cutOff);
      const dates = await rowsOf<{ date: CalendarDate }>(
        db,
        sql`select distinct to_char(${day}, 'YYYY-MM-DD') as date from ${side.table} where ${between(from, to)} and ${isWanted}`,
      );
      return dates.map(({ date }) => date);
    },
  };
}
