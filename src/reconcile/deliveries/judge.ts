// Which deliveries count. It is pure, and nothing of its outcome is stored, so a delivery that is withdrawn leaves
// everything as if it had never come.
import { Refusal } from '../../base/errors.js';
import { Message, message } from '../../base/message.js';
import { extentOf, type ReadDelivery, spanOf } from './overlap.js';
import { settleOverlaps } from './settle-overlaps.js';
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

function onItsOwn(delivery: Delivery, { jobName }: Judging): Judged {
  const { id, withdrawnBy, refusal, reading, namedDate, opensDay } = delivery;
  if (withdrawnBy) return { ...delivery, state: 'withdrawn', counts: [] };
  const counts = reading?.isCompared ? reading.days : [];
  if (!refusal) return { ...delivery, state: reading?.isCompared ? 'counted' : 'unread', counts };
  const advice = (namedDate ?? opensDay) ? '' : ` (\`daybreak withdraw ${jobName} ${id}\` takes the file out)`;
  const problem = new Refusal(refusal.code, message`${new Message(refusal.parts)}${advice}`, refusal.fields);
  return { ...delivery, state: 'refused', problem, counts };
}

/** Whether new content under the name of a file that could not be read stands in for it, and is not simply the next. */
function makesUpFor({ refusal, namedDate }: Judged, next: Judged): boolean {
  if (namedDate ?? next.namedDate ?? next.opensDay)
    return !namedDate || !next.namedDate || namedDate === next.namedDate;
  const [was, is] = [refusal?.lineDates, spanOf(next) ?? next.refusal?.lineDates];
  // A file that only lacks a setting may yet be read.
  if (!was) return new Message(refusal?.parts ?? []).settings.length === 0;
  return is !== undefined && is.from <= was.to && was.from <= is.to;
}

/** New content under a known name replaces the old if the name holds a date, or if both cover the same. */
function findCorrections(all: Judged[]): void {
  /** Of each name, newest first. */
  const successors = new Map<string, Judged[]>();
  const newestByExtent = new Map<string, Judged>();
  const isUnreadable = ({ state, reading }: Judged): boolean => state === 'refused' && !reading;
  for (const delivery of all.filter(isLive).toReversed()) {
    const { namedDate } = delivery;
    const place = placeOf(delivery);
    const extent = isRead(delivery) && spanOf(delivery) ? place + extentOf(delivery) : '';
    // A name without a year comes round again.
    const isForItsDate = (next: Judged): boolean =>
      namedDate && next.namedDate ? namedDate === next.namedDate : Boolean(namedDate ?? next.namedDate);
    const corrects = (next: Judged): boolean =>
      isUnreadable(delivery) ? makesUpFor(delivery, next) : isForItsDate(next) && !isUnreadable(next);
    const correction = successors.get(place)?.find(corrects) ?? newestByExtent.get(extent);
    if (correction) putAside(delivery, 'replaced', correction);
    else {
      append(successors, place, delivery);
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

function findOverlaps(all: Judged[], { jobName }: Judging): void {
  const read = all.filter(isRead).filter((one) => isLive(one) && one.reading.isCompared && !one.opensDay);
  const { refused, spareSourceIds } = settleOverlaps(read, jobName);
  for (const delivery of read) {
    const refusal = refused.get(delivery.id);
    if (refusal) putAside(delivery, 'refused', refusal.other, refusal.problem);
    else delivery.counts = delivery.counts.filter(({ sourceId }) => !spareSourceIds.has(sourceId));
  }
}

/** Takes a job's deliveries in the order in which they were taken. */
export function judge(deliveries: Delivery[], judging: Judging): Judged[] {
  const all = deliveries.map((one) => onItsOwn(one, judging));
  findCorrections(all);
  findCopies(all, judging);
  findOverlaps(all, judging);
  return all;
}
