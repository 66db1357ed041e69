// Which delivered lines each day should be computed from, and where the published days differ. It is pure.
import { addDays, type CalendarDate, datesFrom } from '../../calendar/dates.js';
import type { SideAndDate } from '../../db/schema/reconcile.js';
import { SIDES, tableOf } from '../definition.js';
import { Counted, firstDayOf, type JobRecord, keyOf } from '../record.js';

/** A later reading of an earlier day that is not revised. */
export interface Correction extends SideAndDate {
  sourceIds: number[];
}

export function haveSameIds(ones: number[], others: number[]): boolean {
  return String(ones.toSorted()) === String(others.toSorted());
}

export class Wanted {
  private readonly byKey = new Map<string, Correction>();

  constructor(
    private readonly record: JobRecord,
    private readonly firstDay: CalendarDate,
  ) {
    for (const { side, opensDay, counts } of record.deliveries) {
      // Before the first day, only an opening position counts.
      for (const { date, sourceId } of counts.filter((day) => day.date < firstDay === Boolean(opensDay))) {
        const known = this.byKey.get(keyOf({ side, date })) ?? { side, date, sourceIds: [] };
        known.sourceIds.push(sourceId);
        this.byKey.set(keyOf(known), known);
      }
    }
  }

  /** Whether deliveries, and not a copy of a table, say what a side has on a date. */
  governs({ side, date }: SideAndDate): boolean {
    return date < this.firstDay || !tableOf(this.record.job, side);
  }

  on(place: SideAndDate): number[] {
    return (this.governs(place) && this.byKey.get(keyOf(place))?.sourceIds) || [];
  }

  get places(): SideAndDate[] {
    return [...this.byKey.values()].map(({ side, date }) => ({ side, date }));
  }

  /** For the days after `after` up to `through`. Without `after` that includes the opening position. */
  between(after: CalendarDate | undefined, through: CalendarDate): number[] {
    const places = after
      ? datesFrom(addDays(after, 1), through).flatMap((date) => SIDES.map((side) => ({ side, date })))
      : this.places.filter(({ date }) => date <= through);
    return places.flatMap((place) => this.on(place));
  }

  /** Those of some places where what has been counted is not what is wanted. */
  differencesFrom(counted: Counted, places: SideAndDate[] = [...this.places, ...counted.places]): Correction[] {
    const distinct = new Map(places.filter((place) => this.governs(place)).map((place) => [keyOf(place), place]));
    return [...distinct.values()]
      .map(({ side, date }) => ({ side, date, sourceIds: this.on({ side, date }) }))
      .filter((wanted) => {
        const inputs = counted.on(wanted);
        // A side that was a table when the day was run keeps those rows.
        const wasTable = inputs.some(({ isTableDay }) => isTableDay) && wanted.sourceIds.length === 0;
        return (
          !wasTable &&
          !haveSameIds(
            wanted.sourceIds,
            inputs.map(({ id }) => id),
          )
        );
      });
  }
}

/** The published dates whose deliveries or recounted rows have changed since they were counted, in order. */
export function datesOutOfStep(record: JobRecord): CalendarDate[] {
  const newest = record.days.at(-1)?.date ?? '';
  const differences = new Wanted(record, firstDayOf(record) ?? '').differencesFrom(new Counted(record.days));
  const recounted = record.days.filter(({ needsCopy, date }) => needsCopy && date > record.closedThrough);
  return [...new Set([...differences, ...recounted].map(({ date }) => date))].filter((date) => date <= newest).sort();
}
