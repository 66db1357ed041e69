import { type SQL, sql } from 'drizzle-orm';
import { type CalendarDate, endOfDay, startOfDay } from '../calendar/dates.js';
import { type Queryable, rowsOf } from '../db/database.js';
import { typesOf } from '../db/user-tables.js';
import { Refusal } from '../errors.js';
import { digitsOf, knownCurrencies } from '../money/currency.js';
import type { TableSide } from './definition.js';

const WHITE_SPACE = ' \t\r\n\u00a0';
const INTEGERS = ['smallint', 'integer', 'bigint'];
const TIME_TYPES = ['timestamp with time zone', 'timestamp without time zone', 'date'];

/** The user's table, read as rows of one side. */
export interface TableQuery {
  /** Selects key, reference, amount, currency and at for a business day. */
  rowsOn: (date: CalendarDate) => SQL;
  datesWithRows: (from: CalendarDate, to: CalendarDate) => Promise<CalendarDate[]>;
}

/** The digits of every currency whose minor unit is known. */
export function minorUnitDigits({ minorUnits }: TableSide): Map<string, number> {
  const known = knownCurrencies().map((code): [string, number] => [code, digitsOf(code)]);
  return new Map([...known, ...(typeof minorUnits === 'object' ? Object.entries(minorUnits) : [])]);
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

/** Checks the table against the database. `setting` names it in messages. */
export async function tableQuery(db: Queryable, setting: string, side: TableSide, zone: string): Promise<TableQuery> {
  const others = [side.id, side.reference, ...(typeof side.currency === 'string' ? [] : [side.currency])];
  const [amountType = '', atType = ''] = await typesOf(db, setting, side.table, [side.amount, side.at, ...others]);
  if (amountType !== 'numeric' && !INTEGERS.includes(amountType)) {
    throw new Refusal(
      `${setting}.amount is a ${amountType} column, which is not exact; use a numeric or an integer one`,
    );
  }
  if (INTEGERS.includes(amountType) && side.minorUnits === undefined) {
    throw new Refusal(
      `${setting}.amount is an integer column; set \`minorUnits\` to say whether 1050 in it means 10.50`,
    );
  }
  if (!TIME_TYPES.includes(atType)) {
    throw new Refusal(`${setting}.at is a ${atType} column; use a timestamp or a date`);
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
      : sql`${side.at} >= ${startOfDay(from, zone).toISOString()} and ${side.at} < ${endOfDay(to, zone).toISOString()}`;
  const currency =
    typeof side.currency === 'string'
      ? sql`${side.currency}::text`
      : sql`upper(btrim(${side.currency}::text) collate "C")`;

  return {
    rowsOn: (date) => sql`
      select ${side.id}::text as key, coalesce(btrim(${side.reference}::text, ${WHITE_SPACE}), '') collate "C" as reference,
        ${amountOf(side, currency)} as amount, ${currency} as currency, ${instant} as at
      from ${side.table} where ${between(date, date)}`,
    datesWithRows: async (from, to) => {
      const dates = await rowsOf<{ date: CalendarDate }>(
        db,
        sql`select distinct to_char(${instant} at time zone ${zone}, 'YYYY-MM-DD') as date from ${side.table} where ${between(from, to)}`,
      );
      return dates.map(({ date }) => date);
    },
  };
}
