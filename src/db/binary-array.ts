const INTEGER_TYPE = 23;

/** An `integer[]` parameter in the protocol's binary form, which neither side has to spell out or parse. */
export function binaryArray(values: number[]): Buffer {
  // Dimensions, flags, the type, the length and the first index. Then each value follows its size in bytes.
  const header = [1, 0, INTEGER_TYPE, values.length, 1];
  const words = new DataView(new ArrayBuffer(4 * header.length + 8 * values.length));
  header.forEach((word, place) => words.setInt32(4 * place, word));
  let at = 4 * header.length;
  for (const value of values) {
    words.setInt32(at, 4);
    words.setInt32(at + 4, value);
    at += 8;
  }
  return Buffer.from(words.buffer);
}
