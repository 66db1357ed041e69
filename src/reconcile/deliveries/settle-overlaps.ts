// Goes through a job's deliveries in the order in which they came, and lays each beside the earlier ones that count on
// its days. It is pure.
import { Refusal } from '../../base/errors.js';
import { type CalendarDate, datesFrom } from '../../calendar/dates.js';
import { type DateRange, includes } from '../coverage/gaps.js';
import { overlapOf, type ReadDelivery, spanOf } from './overlap.js';
import type { Delivery } from './stored.js';

export interface Settled {
  /** By the id of the later delivery. */
  refused: Map<number, { other: Delivery; problem: Refusal }>;
  /** The days of deliveries that another export of the same list counts in their place. */
  spareSourceIds: Set<number>;
}

function refusalBeside(earlier: Delivery, later: Delivery, finding: string, jobName: string): Refusal {
  const withdraw = ({ id }: Delivery): string => `\`daybreak withdraw ${jobName} ${id}\``;
  const text =
    earlier.name === later.name
      ? `${later.name} has new content, and the old and the new ${finding}; if it is one, run ${withdraw(earlier)}, or else ${withdraw(later)} and deliver it under another name`
      : `${earlier.name} and ${later.name} ${finding}; if ${later.name} is the correction, remove ${earlier.name} with ${withdraw(earlier)}, or else run ${withdraw(later)} and, if it is of another account, give it a source of its own`;
  return new Refusal('bad-file', text, { file: later.name });
}

/** Where it can meet another: on the days of its lines, and under a name without a date on all that it covers. */
function placesOf(delivery: ReadDelivery): { date: CalendarDate; key: string }[] {
  const { side, source, name, namedDate, reading } = delivery;
  const span = !namedDate && spanOf(delivery);
  return [
    ...reading.days.filter(({ rows }) => rows > 0).map(({ date }) => ({ date, key: `${side} ${source} ${date}` })),
    ...(span ? datesFrom(span.from, span.to) : []).map((date) => ({ date, key: `${side} ${source} ${date} ${name}` })),
  ];
}

/** An earlier export of the same list, which has all that the later has on these days, bar some. */
interface Explanation {
  list: number;
  span: DateRange | undefined;
  hasFewerOn: Set<CalendarDate>;
}

function explains({ span, hasFewerOn }: Explanation, date: CalendarDate): boolean {
  return span !== undefined && includes(span, date) && !hasFewerOn.has(date);
}

export function settleOverlaps(deliveries: ReadDelivery[], jobName: string): Settled {
  const settled: Settled = { refused: new Map(), spareSourceIds: new Set() };
  const holders = new Map<string, ReadDelivery[]>();
  /** The id of the first export of each one's list. */
  const lists = new Map<ReadDelivery, number>();

  function settle(later: ReadDelivery): void {
    const places = placesOf(later);
    const meetings = new Map<ReadDelivery, CalendarDate[]>();
    for (const { date, key } of places)
      for (const earlier of holders.get(key) ?? []) meetings.set(earlier, [...(meetings.get(earlier) ?? []), date]);

    const [explanations, spare]: [Explanation[], number[]] = [[], []];
    for (const [earlier, dates] of [...meetings].sort(([one], [other]) => other.id - one.id)) {
      const list = lists.get(earlier) ?? earlier.id;
      // Without this, each of a year's rolling exports would be compared with every one that it overlaps.
      if (explanations.some((one) => one.list === list && dates.every((date) => explains(one, date)))) continue;
      const verdict = overlapOf(earlier, later);
      if (verdict.is === 'unclear') {
        const problem = refusalBeside(earlier, later, verdict.finding, jobName);
        return void settled.refused.set(later.id, { other: earlier, problem });
      }
      if (verdict.is === 'separate') continue;
      const own = new Set(later.reading.days);
      const hasFewerOn = new Set(verdict.spare.filter((day) => !own.has(day)).map(({ date }) => date));
      explanations.push({ list, span: spanOf(earlier), hasFewerOn });
      spare.push(...verdict.spare.map(({ sourceId }) => sourceId));
    }

    for (const id of spare) settled.spareSourceIds.add(id);
    lists.set(later, explanations[0]?.list ?? later.id);
    const counted = new Set(
      later.reading.days.filter((day) => day.rows && !settled.spareSourceIds.has(day.sourceId)).map(({ date }) => date),
    );
    for (const { key } of places.filter(
      ({ date }) => counted.has(date) || !explanations.some((one) => explains(one, date)),
    ))
      holders.set(key, [...(holders.get(key) ?? []), later]);
  }

  deliveries.forEach(settle);
  return settled;
}
