// Builds a query parameter that holds one value for each of many rows.
import { type SQL, sql } from 'drizzle-orm';

const INTEGER_TYPE_OID = 23;
/** The number of dimensions, flags, the elements' type, the length and the first index, in four bytes each. */
const ARRAY_HEADER_BYTES = 20;
/** An element is its size in four bytes, and then its value in four more. */
const ELEMENT_BYTES = 8;
const MAX_UTF8_BYTES_FOR_A_CODE_UNIT = 3;

/**
 * Bytes that are emptied and filled again for each chunk of rows. A new buffer for each chunk would live long enough to
 * need a full garbage collection.
 */
abstract class ColumnBuffer {
  length = 0;
  protected bytes = Buffer.allocUnsafe(ARRAY_HEADER_BYTES);

  protected reserve(more: number): void {
    if (this.length + more > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes.subarray(0, this.length)], Math.ceil(1.5 * (this.length + more)));
  }

  abstract clear(): void;

  /** The values, as an SQL array. It is valid until the column is changed. */
  abstract asArray(): SQL;
}

/** Texts that hold no carriage return, which separates them. An empty one comes out as null. */
export class TextColumn extends ColumnBuffer {
  private isEmpty = true;

  /** `type` is what the database parses each text as. */
  constructor(private readonly type: 'text' | 'numeric' | 'bigint' = 'text') {
    super();
  }

  append(values: string[]): void {
    const text = (this.isEmpty ? '' : '\r') + values.join('\r');
    this.reserve(MAX_UTF8_BYTES_FOR_A_CODE_UNIT * text.length);
    this.length += this.bytes.write(text, this.length);
    this.isEmpty = false;
  }

  clear(): void {
    [this.length, this.isEmpty] = [0, true];
  }

  asArray(): SQL {
    return sql`string_to_array(${this.bytes.subarray(0, this.length)}::text, ${'\r'}, '')::${sql.raw(this.type)}[]`;
  }
}

/** Integers in the protocol's binary form, which neither side has to spell out or parse. */
export class IntegerColumn extends ColumnBuffer {
  override length = ARRAY_HEADER_BYTES;

  append<Item>(items: Item[], valueOf: (item: Item) => number): void {
    this.reserve(ELEMENT_BYTES * items.length);
    const words = new DataView(this.bytes.buffer, this.bytes.byteOffset + this.length);
    items.forEach((item, index) => {
      words.setInt32(ELEMENT_BYTES * index, 4);
      words.setInt32(ELEMENT_BYTES * index + 4, valueOf(item));
    });
    this.length += ELEMENT_BYTES * items.length;
  }

  clear(): void {
    this.length = ARRAY_HEADER_BYTES;
  }

  asArray(): SQL {
    const header = [1, 0, INTEGER_TYPE_OID, (this.length - ARRAY_HEADER_BYTES) / ELEMENT_BYTES, 1];
    header.forEach((field, index) => this.bytes.writeInt32BE(field, 4 * index));
    return sql`${this.bytes.subarray(0, this.length)}::integer[]`;
  }
}
