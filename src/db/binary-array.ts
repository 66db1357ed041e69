// An `integer[]` parameter in the protocol's binary form, which neither side has to spell out or parse.
const INTEGER_TYPE = 23;
const ELEMENT_BYTES = 8;

/** A stretch of the array. Each value follows its size in bytes. */
export function integerElements<Item>(items: Item[], valueOf: (item: Item) => number): Buffer {
  const bytes = Buffer.allocUnsafe(ELEMENT_BYTES * items.length);
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  items.forEach((item, place) => {
    words.setInt32(ELEMENT_BYTES * place, 4);
    words.setInt32(ELEMENT_BYTES * place + 4, valueOf(item));
  });
  return bytes;
}

export function integerArray(stretches: Buffer[]): Buffer {
  const length = stretches.reduce((count, stretch) => count + stretch.length / ELEMENT_BYTES, 0);
  // Dimensions, flags, the type, the length and the first index.
  const fields = [1, 0, INTEGER_TYPE, length, 1];
  const header = Buffer.alloc(4 * fields.length);
  fields.forEach((field, place) => header.writeInt32BE(field, 4 * place));
  return Buffer.concat([header, ...stretches]);
}
