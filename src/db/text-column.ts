// Builds a query parameter that holds one value for each of many rows.
import { type SQL, sql } from 'drizzle-orm';

const MAX_UTF8_BYTES_FOR_A_CODE_UNIT = 3;

/**
 * Texts that hold no carriage return, which separates them. An empty one comes out as null.
 *
 * The same buffer is emptied and filled again for each chunk of rows. A new one for each chunk would live long enough
 * to need a full garbage collection.
 */
export class TextColumn {
  /** In bytes. */
  length = 0;
  private isEmpty = true;
  private bytes = Buffer.alloc(0);

  /** `type` is what the database parses each text as. */
  constructor(private readonly type: 'text' | 'numeric' | 'integer' | 'bigint' = 'text') {}

  append(values: string[] | number[]): void {
    const text = (this.isEmpty ? '' : '\r') + values.join('\r');
    const mayNeed = this.length + MAX_UTF8_BYTES_FOR_A_CODE_UNIT * text.length;
    if (mayNeed > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes.subarray(0, this.length)], Math.ceil(1.5 * mayNeed));
    this.length += this.bytes.write(text, this.length);
    this.isEmpty = false;
  }

  clear(): void {
    [this.length, this.isEmpty] = [0, true];
  }

  /** The values, as an SQL array. It is valid until the column is changed. */
  asArray(): SQL {
    return sql`string_to_array(${this.bytes.subarray(0, this.length)}::text, ${'\r'}, '')::${sql.raw(this.type)}[]`;
  }
}
