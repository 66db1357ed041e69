import { type Param, sql } from 'drizzle-orm';
import type { Queryable } from '../db/database.js';
import { setAside } from '../db/schema/runs.js';

export interface SetAsideItem {
  /** A line number or a row's key. */
  item: string;
  reason: string;
  content?: string;
}

export async function saveSetAside(tx: Queryable, checkpointId: number, items: SetAsideItem[]): Promise<void> {
  if (items.length === 0) return;
  const column = (field: keyof SetAsideItem): Param =>
    sql.param(items.map((one) => one[field]?.replaceAll('\0', '') ?? null));
  await tx.execute(sql`
    insert into ${setAside} (checkpoint_id, item, reason, content)
    select ${checkpointId}, * from unnest(${column('item')}::text[], ${column('reason')}::text[], ${column('content')}::text[])`);
}
