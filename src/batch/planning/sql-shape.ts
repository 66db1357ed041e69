// The shape of some SQL is a text that changes whenever the SQL or one of its values does. A run stores the shapes of what
// it reads, and messages show them, so a value that could be a secret is only hashed.
import type { CompiledSql, SentValue } from '../../db/compile-sql.js';
import { fingerprintOf } from '../../engine/fingerprint.js';

/** Short, so that it tells little of a value that is a secret. */
const HASH_LENGTH = 6;
const LIST_OF_VALUES = /\$\d+(?:, \$\d+)*/g;
/** A date, a timestamp, or seconds or milliseconds since 1970. It is shown, as whoever must put it back may not know it. */
const TIME = /^\d{4}-\d\d-\d\d[\d.:TZ+ -]*$|^[12]\d{9}(?:\d{3}|\.\d+)?$/;

function describeValues(values: (SentValue | undefined)[], isUnordered: boolean): string {
  const [first] = values;
  if (values.length === 1 && typeof first === 'string' && TIME.test(first)) return `'${first}'`;
  const texts = values.map((value) => JSON.stringify(value));
  return `?#${fingerprintOf(isUnordered ? texts.toSorted() : texts).slice(0, HASH_LENGTH)}`;
}

/** The SQL with `?` and a hash for each value or list of values, such as `"state" = ?#3fa9c1`. */
export function shapeOfSql({ text, values }: CompiledSql): string {
  return text.replace(LIST_OF_VALUES, (list, at: number) =>
    describeValues(
      list.split(', ').map((placeholder) => values[Number(placeholder.slice(1)) - 1]),
      text.endsWith(' in (', at),
    ),
  );
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return shape.replace(/\?#[\da-f]+/g, '?');
}
