// A day must be read and matched under one set of settings, even if a deploy comes in the middle of it.
import { eq } from 'drizzle-orm';
import { InputChanged } from '../../base/errors.js';
import { runs } from '../../db/schema/runs.js';
import { fingerprintOf } from '../../engine/fingerprint.js';
import type { Run } from '../../engine/runs.js';
import type { ReconcileContext } from '../context.js';
import { clocksOf, SIDES, statementSources, tableOf } from '../definition.js';
import { readOptionsOf } from '../deliveries/delivery.js';
import { fingerprintOfTable } from './table-days.js';

/** A fingerprint of each setting, by its name. */
type PinnedSettings = Record<string, string>;

function settingsOf({ job }: ReconcileContext): PinnedSettings {
  const { rules, settlesWithin, calendar, lookBack, timeZone } = job;
  const sides = SIDES.map((name): [string, unknown] => {
    const table = tableOf(job, name);
    const sources = statementSources(job, name).map((source) => [source.name, readOptionsOf(source)]);
    return [name, [table ? fingerprintOfTable(job, table) : sources, clocksOf(job, name)]];
  });
  const settings = [...Object.entries({ rules, settlesWithin, calendar, lookBack, timeZone }), ...sides];
  return Object.fromEntries(settings.map(([name, value]) => [name, fingerprintOf(value)]));
}

export async function pinSettings(context: ReconcileContext, runId: number): Promise<void> {
  await context.db
    .update(runs)
    .set({ plan: settingsOf(context) })
    .where(eq(runs.id, runId));
}

export async function requireSameSettings(context: ReconcileContext, { key, plan }: Run): Promise<void> {
  const now = settingsOf(context);
  const [changed] = Object.entries((plan ?? {}) as PinnedSettings).find(([name, was]) => now[name] !== was) ?? [];
  if (!changed) return;
  throw new InputChanged(
    `jobs.${context.job.name}.${changed} changed while ${key} was being reconciled, so nothing was published; run the day again (a \`where\` must not read the clock)`,
  );
}
