import { sql } from 'drizzle-orm';
import { streamRows } from '../db/stream.js';
import { ChunkSizer } from '../engine/chunk-size.js';
import { type Slice, workThrough } from '../engine/chunks.js';
import { settleAll } from '../base/settle-all.js';
import { isDue } from './conditions.js';
import { expireRows, type Expiry } from './expire-rows.js';
import { isNotResting, noteFailedRows, resolveFailedRows } from './failing-rows.js';
import { EXPIRE_STEP, type ExpireContext } from './home.js';

const PLACES_IN_A_GROUP = 1000;

export interface Sweep {
  runId: number;
  /** Leaves rows to their workflows for this long. */
  graceMs: number;
  onExpired: (expiry: Expiry) => void;
}

/**
 * Where the due rows are, from a single scan. Asking anew for each chunk would step over all that are already expired,
 * and a place that has since come to hold another row does no harm, as the update tests each row again.
 */
class DuePlaces {
  private readonly groups: AsyncGenerator<{ places: string }, void>;
  private waiting: string[] = [];

  constructor(context: ExpireContext, graceMs: number) {
    const { db, job } = context;
    const query = sql`
      select string_agg(place::text, ' ') as places
      from (select ctid as place, row_number() over () - 1 as number from ${job.table} where ${isDue(job, -graceMs)} and ${isNotResting(context)}) as due
      group by number / ${sql.raw(String(PLACES_IN_A_GROUP))} order by min(number)`;
    this.groups = streamRows(db, query, 50);
  }

  /** Whether there are at least this many left. */
  async has(count: number): Promise<boolean> {
    while (this.waiting.length < count) {
      const { value: group } = await this.groups.next();
      if (!group) return false;
      this.waiting.push(...group.places.split(' '));
    }
    return true;
  }

  async take(count: number): Promise<string[]> {
    await this.has(count);
    return this.waiting.splice(0, count);
  }

  close(): Promise<unknown> {
    return this.groups.return();
  }
}

/** Goes once over the rows that are due, in chunks, two at a time if there are many. Returns how many it dealt with. */
export async function sweep(
  slice: Slice,
  context: ExpireContext,
  { runId, graceMs, onExpired }: Sweep,
): Promise<number> {
  const { job, home } = context;
  const due = new DuePlaces(context, graceMs);
  let dealtWith = 0;

  async function lane(part: number): Promise<void> {
    const sizer = new ChunkSizer();
    let size = sizer.size(null);
    let places: string[] = [];
    let uncounted: Expiry | undefined;
    const counting = {
      ...slice,
      onCommit: (...commit: Parameters<Slice['onCommit']>) => {
        slice.onCommit(...commit);
        dealtWith += (uncounted?.expired ?? 0) + (uncounted?.failed.length ?? 0);
        if (uncounted) onExpired(uncounted);
      },
    };
    await workThrough(
      counting,
      { runId, step: EXPIRE_STEP, part },
      async (tx, _, stopwatch) => {
        const start = performance.now();
        // Behind a subquery, or the planner would count the places and choose to scan the whole table for each chunk.
        const which = sql`ctid = any((select ${`{"${places.join('","')}"}`}::tid[])::tid[])`;
        const expiry = await stopwatch.time('write', () =>
          expireRows(tx, job, which, { checkpointId: async () => home.checkpointId, signal: slice.signal }),
        );
        await noteFailedRows(tx, context, expiry.failed);
        uncounted = expiry;
        const { expired, rolledBack, bytesPerRow } = expiry;
        size = sizer.next(size, { rows: places.length, ms: performance.now() - start, rolledBack, bytesPerRow });
        return { position: null, done: false, rows: expired, written: expired, rolledBack };
      },
      async () => (places = await due.take(size)).length > 0,
    );
  }

  try {
    if (await due.has(1)) {
      // Two chunks of a hook that restocks would only wait for each other's rows.
      const lanes = !job.onExpired && (await due.has(PLACES_IN_A_GROUP)) ? [lane(0), lane(1)] : [lane(0)];
      await settleAll(lanes);
    }
  } finally {
    await due.close();
  }
  await resolveFailedRows(context);
  return dealtWith;
}
