// The shape of some SQL is a text that changes whenever the SQL or one of its values does. A run stores the shapes of what
// it reads, and messages show them, so a value that could be a secret is only hashed.
import type { CompiledSql, SentValue } from '../../db/compile-sql.js';
import { fingerprintOf } from '../../engine/fingerprint.js';

/** Short, so that it tells little of a value that is a secret. */
const HASH_LENGTH = 6;
const LIST_OF_VALUES = /\$\d+(?:, \$\d+)*/g;
const DATE_OR_TIMESTAMP = /^\d{4}-\d\d-\d\d[\d.:TZ+ -]*$/;
/** Seconds or milliseconds since 1970. */
const EPOCH_TIME = /^[12]\d{9}(?:\d{3}|\.\d+)?$/;

/** `before` is the SQL ahead of the values. A time is shown, as whoever must put a cut-off back may not know it. */
function describeValues(values: SentValue[], before: string): string {
  const only = values.length === 1 && typeof values[0] === 'string' ? values[0] : '';
  if (DATE_OR_TIMESTAMP.test(only) || (EPOCH_TIME.test(only) && /(?: [<>]|[<>]=) ?$/.test(before))) return `'${only}'`;
  const texts = values.map((value) => JSON.stringify(value));
  return `?#${fingerprintOf(before.endsWith(' in (') ? texts.toSorted() : texts).slice(0, HASH_LENGTH)}`;
}

/** The SQL with `?` and a hash for each value or list of values, such as `"state" = ?#3fa9c1`. */
export function shapeOfSql({ text, values }: CompiledSql): string {
  return text.replace(LIST_OF_VALUES, (list, at: number) => {
    const listed = list.split(', ').map((placeholder) => values[Number(placeholder.slice(1)) - 1]);
    // Without values, it is only a text such as '$5'.
    return listed.every((value) => value !== undefined) ? describeValues(listed, text.slice(0, at)) : list;
  });
}

/** A shape as a message shows it. */
export function withoutHashes(shape: string): string {
  return shape.replace(/\?#[\da-f]+/g, '?');
}
