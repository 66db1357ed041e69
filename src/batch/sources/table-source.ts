// Reads a table as a batch's input, a page at a time in the order of its key.
import { type SQL, sql } from 'drizzle-orm';
import { Refusal } from '../../base/errors.js';
import { data, message } from '../../base/message.js';
import { atInstant } from '../../base/other-clock.js';
import { hasFreePermit, withConnectionPermit } from '../../db/connection-permits.js';
import { type Database, type Queryable, queryRows } from '../../db/database.js';
import { checkRowSecurity } from '../../db/row-security.js';
import type { Transaction } from '../../db/transaction.js';
import { blameSetting } from '../../db/user-tables.js';
import type { StoredSetAside } from '../../engine/set-aside.js';
import { checkKey, POSSIBLE_WRITES } from './check-key.js';
import { copyOfSlot, settingOf, type StepContext } from '../context.js';
import type { ChunkStep, TableReading } from '../definition.js';
import type { Slot } from '../options.js';
import type { Entry, Reader, Source, Partitioning } from './source.js';
import { type Key, type TablePage, TablePages } from './table-pages.js';

/** The tables that this transaction has locked so far, for reading or for writing. */
async function lockedTables(tx: Transaction, mode: 'AccessShareLock' | 'RowExclusiveLock'): Promise<number[]> {
  const locks = await queryRows<{ relation: number }>(
    tx,
    sql`select relation from pg_locks where pid = pg_backend_pid() and locktype = 'relation' and mode = ${mode}`,
  );
  return locks.map(({ relation }) => relation);
}

/**
 * Reads one partition, and prefetches: the next page is read on another connection while this one is written. That
 * saves a quarter of a simple batch's time.
 *
 * That connection cannot see this chunk's writes, so prefetching is only safe if the job writes to no table that it
 * reads. `pg_locks` tells: the tables locked for reading after the first page are those that the query reads, and if
 * any of them is locked for writing after a chunk, the prefetched page is dropped and prefetching stops.
 */
function tableReader(
  db: Database,
  pages: TablePages,
  [start, end]: [Key | null, Key | null],
  mayReadAhead: boolean,
  checkPage: (tx: Transaction, continuesAfter: string | null) => Promise<void>,
): Reader {
  let readsAhead = mayReadAhead;
  let tablesRead: number[] | undefined;
  let prefetch: { after: string; limit: number; page: Promise<TablePage | undefined> } | undefined;
  /**
   * A cap on the next page's rows. Those past the end of a page that was cut short were read in vain, so it asks for
   * few more than fitted.
   */
  let most = Infinity;

  function pageAfter(reader: Queryable, position: string | null, limit: number): Promise<TablePage> {
    return pages.page(reader, position === null ? start : pages.keyOf(position), end, Math.min(limit, most));
  }

  return {
    async read(tx, position, limit) {
      const prefetched = await prefetch?.page;
      const isUsable = prefetched && readsAhead && prefetch?.after === position && prefetch.limit <= limit;
      const { entries, bytes, isCut, isLast } = isUsable ? prefetched : await pageAfter(tx, position, limit);
      most = isCut ? entries.length + 1 : 2 * most;
      const after = entries.at(-1)?.key ?? position;
      await checkPage(tx, isLast ? null : after);
      // The first chunk does not prefetch, as it has yet to show that this is safe. A prefetch that fails is read again
      // in its own turn.
      const shouldPrefetch = readsAhead && tablesRead && !isLast && after !== null && hasFreePermit(db);
      prefetch = shouldPrefetch
        ? {
            after,
            limit,
            page: withConnectionPermit(db, {}, () => pageAfter(db, after, limit)).catch(() => undefined),
          }
        : undefined;
      if (readsAhead) tablesRead ??= await lockedTables(tx, 'AccessShareLock');
      return { entries, bytesPerRow: bytes / entries.length || 1, isLast, positionAfter: () => after };
    },
    async afterWrite(tx) {
      if (readsAhead)
        readsAhead = !(await lockedTables(tx, 'RowExclusiveLock')).some((table) => tablesRead?.includes(table));
    },
    close: async () => prefetch?.page,
  };
}

/**
 * A step's `where` at some time. A function may read the clock, and a cut-off that moved on during a run would leave rows
 * out, so the clock stands still while it is called.
 */
export function whereAt(instant: number, { where }: TableReading, slot: Slot): SQL | undefined {
  return typeof where === 'function' ? atInstant(instant, () => where(copyOfSlot(slot))) : where;
}

export function tableSource(context: StepContext<ChunkStep>, read: TableReading): Source {
  const { db, step, slot } = context;
  const setting = `${settingOf(context)}.read`;
  // A plan that 0.1.0 stored has no time.
  const pagesAt = (plannedAt = Date.now()): TablePages => new TablePages(read, whereAt(plannedAt, read, slot));

  /** The table may have changed since the plan was made, so each page is checked for rows that it could have missed. */
  async function checkPage(pages: TablePages, tx: Transaction, continuesAfter: string | null): Promise<void> {
    await checkRowSecurity(tx, setting, { ...read, where: pages.where }, POSSIBLE_WRITES);
    if (continuesAfter === null || !(await pages.repeats(tx, pages.keyOf(continuesAfter)))) return;
    throw new Refusal(
      'unfit-database',
      message`${setting}.key: several rows now have the key ${data(continuesAfter)}, and paging would miss some; give each a key of its own, then run the job again to resume`,
    );
  }

  async function readAgain(tx: Transaction, items: StoredSetAside[], { plannedAt }: Partitioning): Promise<Entry[]> {
    if (items.length === 0) return [];
    const pages = pagesAt(plannedAt);
    const entries = await pages.withKeys(
      tx,
      items.map(({ item }) => pages.keyOf(item)),
    );
    await checkPage(pages, tx, null);
    return entries;
  }

  async function plan(tx: Transaction): Promise<Partitioning> {
    const plannedAt = Date.now();
    const pages = pagesAt(plannedAt);
    const warnings = await checkKey(tx, setting, read, db.casing);
    const rows = await blameSetting(setting, pages.count(tx));
    // The count must not be one that a policy on a table in `where` has cut short.
    await checkPage(pages, tx, null);
    const last = (await pages.lastKey(tx)) ?? null;
    const share = Math.ceil(rows / step.partitions);
    const ends: Key[] = [];
    while (ends.length < step.partitions - 1 && (ends.length + 1) * share < rows) {
      const end = await pages.keyAfter(tx, ends.at(-1) ?? null, share);
      if (!end) break;
      ends.push(end);
    }
    return { ends: [...ends, last], rows, warnings, plannedAt };
  }

  return {
    plan,

    open({ ends, plannedAt }, part, mayReadAhead) {
      const pages = pagesAt(plannedAt);
      return tableReader(db, pages, [ends[part - 1] ?? null, ends[part] ?? null], mayReadAhead, (...page) =>
        checkPage(pages, ...page),
      );
    },
    readAgain,
  };
}
