// Finds and replaces those of a condition's values that are times, and so may have come from the clock.
import { type SQL, sql } from 'drizzle-orm';
import { compileSql, type SentValue, VALUE_MARK } from '../../db/compile-sql.js';
import type { Casing } from '../../db/database.js';

/** A date, with or without a time, or a list of those. */
const ISO_TIME = /^[{"]*\d{4}-\d\d-\d\d(?:$|"[,}]|[T ]\d)/;
/** A time of day to the second, alone or in a spelling such as `Mon, 02 Mar 2026 10:00:00 GMT`. */
const TIME_OF_DAY = /^(?:[\w ,]{1,30} )?\d\d:\d\d:\d\d(?!:).{0,50}$/;
/** The seconds or milliseconds from 1970 to a time between 2001 and 2096. */
const EPOCH_TIME = /^[1-3](?:\d{9}|\d{12})(?:\.\d+)?$/;
/** A large number that is tested for equality is an id. */
const ENDS_IN_EQUALITY = /(?:[^<>]=|<>|\bin ?\(|,) ?$/i;

export interface ValueInSql {
  /** The SQL between the value before and this one. */
  before: string;
  value: SentValue;
  isTime: boolean;
}

/** Splits a condition at its values. `rest` is the SQL after the last. */
export function splitAtValues(condition: SQL, casing: Casing | undefined): { values: ValueInSql[]; rest: string } {
  const compiled = compileSql(condition, casing);
  const pieces = compiled.text.split(VALUE_MARK);
  const values = compiled.values.map((value, index) => {
    const [before = '', text] = [pieces[index], typeof value === 'string' ? value : ''];
    const isEpochTime = EPOCH_TIME.test(text) && !ENDS_IN_EQUALITY.test(before);
    return { before, value, isTime: isEpochTime || ISO_TIME.test(text) || TIME_OF_DAY.test(text) };
  });
  return { values, rest: pieces.at(-1) ?? '' };
}

export function timesIn(condition: SQL | undefined, casing: Casing | undefined): string[] {
  const values = condition ? splitAtValues(condition, casing).values : [];
  return values.filter(({ isTime }) => isTime).map(({ value }) => String(value));
}

/** The condition, with `times` in place of its own. */
export function withTimes(condition: SQL, times: string[], casing: Casing | undefined): SQL {
  const { values, rest } = splitAtValues(condition, casing);
  const left = [...times];
  const pieces = values.flatMap(({ before, value, isTime }) => [
    sql.raw(before),
    sql.param(isTime ? left.shift() : value),
  ]);
  return sql.join([...pieces, sql.raw(rest)]);
}
