// Array parameters in the protocol's binary form, which neither side has to spell out or parse.
import { type SQL, sql } from 'drizzle-orm';

export const HEADER_BYTES = 20;

/** Each element of an array is its size in four bytes, and then its value. */
export const ELEMENTS = { integer: { type: 23, bytes: 4 + 4 }, tid: { type: 27, bytes: 4 + 6 } };

export function integerElements<Item>(items: Item[], valueOf: (item: Item) => number): Buffer {
  const { bytes } = ELEMENTS.integer;
  const elements = Buffer.allocUnsafe(bytes * items.length);
  const words = new DataView(elements.buffer, elements.byteOffset, elements.length);
  items.forEach((item, place) => {
    words.setInt32(bytes * place, 4);
    words.setInt32(bytes * place + 4, valueOf(item));
  });
  return elements;
}

export function binaryArray(of: keyof typeof ELEMENTS, stretches: Buffer[]): SQL {
  const { type, bytes } = ELEMENTS[of];
  const length = stretches.reduce((count, stretch) => count + stretch.length / bytes, 0);
  // Dimensions, flags, the type, the length and the first index.
  const fields = [1, 0, type, length, 1];
  const header = Buffer.alloc(HEADER_BYTES);
  fields.forEach((field, place) => header.writeInt32BE(field, 4 * place));
  return sql`${Buffer.concat([header, ...stretches])}::${sql.raw(of)}[]`;
}
