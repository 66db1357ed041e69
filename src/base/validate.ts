import { z } from 'zod';
import { Refusal } from './errors.js';

type Issue = z.core.$ZodIssue;

function describe(issue: Issue, parents: PropertyKey[]): string {
  const path = [...parents, ...issue.path];
  if (issue.code === 'invalid_union') {
    // The alternative with the fewest faults is the one that was meant.
    const [closest = []] = issue.errors.toSorted((one, other) => one.length - other.length);
    const [inner] = closest.toSorted(unknownKeysFirst);
    if (inner && (inner.path.length || inner.code === 'unrecognized_keys')) return describe(inner, path);
  }
  const name = (keys: PropertyKey[]): string => `\`${keys.join('.')}\``;
  if (issue.code === 'unrecognized_keys')
    return `${name([...path, issue.keys[0] ?? ''])} is not a setting; check its spelling`;
  const message = issue.code === 'invalid_key' ? (issue.issues[0]?.message ?? '') : issue.message;
  const verdict = /received undefined$/.test(message)
    ? 'is missing'
    : message.replace(/^Invalid \w+: expected/, 'must be');
  return path.length ? `${name(path)}${/^[a-z]/.test(verdict) ? '' : ':'} ${verdict}` : verdict;
}

/** A misspelt setting also shows as a missing one, and is the more useful to report. */
function unknownKeysFirst(one: Issue, other: Issue): number {
  return Number(other.code === 'unrecognized_keys') - Number(one.code === 'unrecognized_keys');
}

/** Checks what came from outside, and refuses it with one sentence that names the setting. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, where: string): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues.toSorted(unknownKeysFirst);
  throw new Refusal('bad-config', `${where}: ${issue ? describe(issue, []) : 'not valid'}`);
}

export function aFunction<Signature>(): z.ZodType<Signature> {
  return z.custom<Signature>((value) => typeof value === 'function', 'must be a function');
}
