import { createHash } from 'node:crypto';

/** A short stand-in for plain data, to tell later whether it has changed. */
export function fingerprintOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}
