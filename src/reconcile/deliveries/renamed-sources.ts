// Deliveries are kept under their source's name, which a deploy may change.
import { eq } from 'drizzle-orm';
import { deliveries } from '../../db/schema/deliveries.js';
import { forAnyDate, matcherOf } from '../../inbox/named-dates.js';
import type { ReconcileContext } from '../context.js';
import { statementSources } from '../definition.js';
import { isOf } from '../plan/day-problems.js';
import { type JobRecord, sourceOf } from '../record.js';
import type { StatementSource } from '../source-settings.js';
import type { Delivery } from './stored.js';

function matches(source: StatementSource, { name, format }: Delivery): boolean {
  if (source.opening === name) return true;
  return 'files' in source ? matcherOf(forAnyDate(source.files))(name) : format === 'fetched';
}

/** The folder of the config may move with each deploy. */
function isFrom(source: StatementSource, { origin }: Delivery): boolean {
  return 'from' in source && source.from ? source.from.origin === origin : !origin.includes('://');
}

/**
 * Those of a source that has left the config pass to a new source on their side: the one that would have taken them, or
 * else the only one. Without an heir they go on counting under the old name. Returns whether any has passed.
 */
export async function followRenamedSources({ db, job }: ReconcileContext, record: JobRecord): Promise<boolean> {
  const fresh = statementSources(job).filter((source) => !record.deliveries.some((one) => isOf(source, one)));
  let isChanged = false;
  for (const delivery of record.deliveries.filter((one) => !sourceOf(job, one))) {
    const onItsSide = statementSources(job, delivery.side);
    const heir = onItsSide.find(
      (source) =>
        fresh.includes(source) && (onItsSide.length === 1 || (matches(source, delivery) && isFrom(source, delivery))),
    );
    if (!heir) continue;
    await db.update(deliveries).set({ source: heir.name }).where(eq(deliveries.id, delivery.id));
    isChanged = true;
  }
  return isChanged;
}
