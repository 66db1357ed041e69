// Which deliveries count. It is pure, and nothing of its outcome is stored, so a delivery that is withdrawn leaves
// everything as if it had never come.
import { Refusal } from '../../base/errors.js';
import { Message } from '../../base/message.js';
import { datesFrom } from '../../calendar/dates.js';
import { extentOf, overlapOf, type ReadDelivery, spanOf } from './overlap.js';
import type { DeliveredDay, Delivery } from './stored.js';

export type DeliveryState = 'counted' | 'unread' | 'refused' | 'replaced' | 'copy' | 'withdrawn';

export interface Judged extends Delivery {
  state: DeliveryState;
  /** The delivery that replaces it, that it is a copy of, or that it cannot count beside. */
  other?: Delivery;
  /** Why it is refused. */
  problem?: Refusal;
  /** Its days that count. One that is refused under new settings goes on counting as it was read before. */
  counts: DeliveredDay[];
}

export interface Judging {
  jobName: string;
  /** The `account` that each source's settings pick out of a file, by side and name. */
  accountPicked: (delivery: Delivery) => string | undefined;
}

const isRead = (delivery: Judged): delivery is Judged & ReadDelivery => delivery.reading !== undefined;
const isLive = ({ state }: Judged): boolean => state === 'counted' || state === 'unread' || state === 'refused';
const placeOf = ({ side, source, name, opensDay }: Delivery): string => JSON.stringify([side, source, name, !opensDay]);

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

function putAside(delivery: Judged, state: DeliveryState, other: Delivery, problem?: Refusal): void {
  Object.assign(delivery, { state, other, problem, counts: [] });
}

function onItsOwn(delivery: Delivery): Judged {
  const { withdrawnBy, refusal, reading } = delivery;
  if (withdrawnBy) return { ...delivery, state: 'withdrawn', counts: [] };
  const counts = reading?.overlaps ? reading.days : [];
  if (!refusal) return { ...delivery, state: reading?.overlaps ? 'counted' : 'unread', counts };
  const problem = new Refusal(refusal.code, new Message(refusal.parts), refusal.fields);
  return { ...delivery, state: 'refused', problem, counts };
}

/** New content under a known name replaces the old if the name holds a date, or if both cover the same. */
function findCorrections(all: Judged[]): void {
  const newest = new Map<string, Judged>();
  const newestSound = new Map<string, Judged>();
  const newestByExtent = new Map<string, Judged>();
  for (const delivery of all.filter(isLive).toReversed()) {
    const place = placeOf(delivery);
    const extent = isRead(delivery) && spanOf(delivery) ? place + extentOf(delivery) : undefined;
    const sound = newestSound.get(place);
    const isUnreadable = delivery.state === 'refused' && !delivery.reading;
    const correction =
      (isUnreadable ? newest.get(place) : undefined) ??
      (sound && (delivery.namedDate ?? sound.namedDate) ? sound : newestByExtent.get(extent ?? ''));
    if (correction) putAside(delivery, 'replaced', correction);
    else {
      newest.set(place, newest.get(place) ?? delivery);
      if (isUnreadable) continue;
      newestSound.set(place, sound ?? delivery);
      if (extent) newestByExtent.set(extent, delivery);
    }
  }
}

/** The same content counts once. Files without lines are alike on every day, and each vouches for its own. */
function findCopies(all: Judged[], { accountPicked }: Judging): void {
  const originals = new Map<string, Judged[]>();
  const replaced = new Map<string, Judged[]>();
  for (const delivery of all) {
    const { id, side, source, survey, format, namedDate, opensDay } = delivery;
    if (!survey || opensDay || format === 'fetched') continue;
    const content = JSON.stringify([side, survey.sha256, accountPicked(delivery)]);
    const place = JSON.stringify([content, source, namedDate]);
    if (delivery.state === 'replaced') append(replaced, place, delivery);
    if (!isLive(delivery)) continue;
    // A copy goes with its original, if that is corrected later.
    const corrected = replaced.get(place)?.find(({ other }) => Number(other?.id) > id);
    const [original = corrected] = originals.get(place) ?? originals.get(content) ?? [];
    if (original) putAside(delivery, 'copy', original);
    else append(originals, place, delivery);
    if (!original && delivery.reading?.days.some(({ rows }) => rows > 0)) append(originals, content, delivery);
  }
}

/** For each delivery, the earlier ones that share days with it, and how many lines they share on each. */
function neighboursIn(
  read: (Judged & ReadDelivery)[],
): Map<Judged, Map<Judged & ReadDelivery, Record<string, number>>> {
  const neighbours = new Map(read.map((one) => [one as Judged, new Map<typeof one, Record<string, number>>()]));
  const namesakes = new Map<string, typeof read>();
  for (const delivery of read.filter(({ namedDate }) => !namedDate)) {
    const span = spanOf(delivery);
    for (const date of span ? datesFrom(span.from, span.to) : []) {
      const key = placeOf(delivery) + date;
      for (const earlier of namesakes.get(key) ?? []) neighbours.get(delivery)?.set(earlier, {});
      append(namesakes, key, delivery);
    }
  }
  const byReading = new Map(read.map((one) => [one.reading.id, one]));
  for (const one of read) {
    for (const { readingId, shared } of one.reading.overlaps ?? []) {
      const other = byReading.get(readingId);
      if (other) neighbours.get(one.id > other.id ? one : other)?.set(one.id > other.id ? other : one, shared);
    }
  }
  return neighbours;
}

function refusalBeside(earlier: Delivery, later: Delivery, finding: string, jobName: string): Refusal {
  const withdraw = ({ id }: Delivery): string => `\`daybreak withdraw ${jobName} ${id}\``;
  const text =
    earlier.name === later.name
      ? `${later.name} has new content, and the old and the new ${finding}; if it is one, run ${withdraw(earlier)}, or else ${withdraw(later)} and deliver it under another name`
      : `${earlier.name} and ${later.name} ${finding}; if ${later.name} is the correction, remove ${earlier.name} with ${withdraw(earlier)}, or else run ${withdraw(later)}`;
  return new Refusal('bad-file', text, { file: later.name });
}

function settleOverlaps(all: Judged[], { jobName }: Judging): void {
  const read = all.filter(isRead).filter((one) => isLive(one) && one.reading.overlaps && !one.opensDay);
  const [neighbours, refused, spare] = [neighboursIn(read), new Set<Judged>(), new Set<number>()];
  for (const later of read) {
    const verdicts = [...(neighbours.get(later) ?? [])]
      .filter(([earlier]) => !refused.has(earlier))
      .map(([earlier, shared]) => ({ earlier, ...overlapOf(earlier, later, shared) }));
    const unclear = verdicts.find((verdict) => verdict.is === 'unclear');
    if (unclear) {
      refused.add(later);
      putAside(later, 'refused', unclear.earlier, refusalBeside(unclear.earlier, later, unclear.finding, jobName));
      continue;
    }
    for (const verdict of verdicts)
      if (verdict.is === 'one-list') for (const id of verdict.spareSourceIds) spare.add(id);
  }
  for (const delivery of read) delivery.counts = delivery.counts.filter(({ sourceId }) => !spare.has(sourceId));
}

/** Takes a job's deliveries in the order in which they were taken. */
export function judge(deliveries: Delivery[], judging: Judging): Judged[] {
  const all = deliveries.map(onItsOwn);
  findCorrections(all);
  findCopies(all, judging);
  settleOverlaps(all, judging);
  return all;
}
