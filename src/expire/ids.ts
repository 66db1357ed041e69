// A row's id as text, which names its workflow and what is kept about it. Of several columns it is a JSON list of texts.
import { type SQL, sql } from 'drizzle-orm';
import type { ExpireJob } from './definition.js';

export type IdValue = string | number | bigint;

export function idTextOf(id: IdValue | IdValue[]): string {
  const texts = [id].flat().map(String);
  return texts.length === 1 ? texts.join() : JSON.stringify(texts);
}

export function idColumns({ id }: ExpireJob): SQL {
  return sql.join(id, sql`, `);
}

export function idText({ id }: ExpireJob): SQL<string> {
  const texts = sql.join(
    id.map((column) => sql`${column}::text`),
    sql`, `,
  );
  return id.length === 1 ? sql`${texts}` : sql`array_to_json(array[${texts}])::text`;
}

export function isOneOf(job: ExpireJob, ids: string[]): SQL {
  if (job.id.length === 1) return sql`${idColumns(job)} = any(${sql.param(ids)})`;
  const lists = ids.map((id) => JSON.parse(id) as string[]);
  // The empty array gives the parameter the type of its column, so that the index can be used.
  const arrays = job.id.map(
    (column, place) =>
      sql`coalesce(${sql.param(lists.map((list) => list[place]))}, array(select ${column} from ${job.table} where false))`,
  );
  return sql`(${idColumns(job)}) in (select * from unnest(${sql.join(arrays, sql`, `)}))`;
}
