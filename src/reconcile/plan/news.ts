// What a wake can tell of a day's files before any run, from the inboxes and the database. It changes nothing.
import { DaybreakError, Failure } from '../../base/errors.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { withInbox } from '../../inbox/reconnecting.js';
import type { ReconcileContext } from '../context.js';
import { coverageThrough } from '../coverage/period.js';
import { statementSources } from '../definition.js';
import { inboxOf, lookInto, type NewFile, noFileFor, stillBeingWritten, type WaitingFile } from '../deliveries/look.js';
import { quietStillNeeded } from '../deliveries/quiet.js';
import { firstDayOf, gatherRecord, type JobRecord } from '../record.js';
import type { FilesSource } from '../source-settings.js';
import { sourcesLacking } from './day-problems.js';

/** What stands in the way of a day. */
export interface FileProblem {
  state: 'missing' | 'unsettled';
  /** What is wrong. */
  finding: string;
  /** The same, and what to do about it. */
  message: string;
}

export interface News {
  record: JobRecord;
  found: (NewFile & { source: FilesSource })[];
  waiting: WaitingFile[];
  /** An inbox refuses to be looked into. The day's run says so, on the record. */
  isRefused: boolean;
}

export async function newsOf(
  context: ReconcileContext,
  signal: AbortSignal,
  from: CalendarDate,
  date: CalendarDate,
): Promise<News> {
  const record = await gatherRecord(context);
  const news: News = { record, found: [], waiting: [], isRefused: false };
  const looking = { from: firstDayOf(record, from) ?? from, dates: [date], vouches: false };
  for (const source of statementSources(context.job).filter((one) => 'files' in one)) {
    try {
      const look = await withInbox(inboxOf(context.job, source), signal, (use) =>
        use((inbox) => lookInto(inbox, record, source, looking)),
      );
      news.found.push(...look.found.map((file) => ({ ...file, source })));
      news.waiting.push(...look.waiting);
    } catch (error) {
      if (!(error instanceof DaybreakError)) throw error;
      const outage = {
        source,
        name: '',
        namedDate: date,
        state: 'missing',
        advice: 'run this again once it answers',
      } as const;
      if (error instanceof Failure) news.waiting.push({ ...outage, finding: error.text.render({ redacted: true }) });
      else news.isRefused = true;
    }
  }
  return news;
}

/** `isTentative` if the day has its files only if one that is not named for it proves to be its own. */
export function outlookFor(
  { record, found, waiting, isRefused }: News,
  date: CalendarDate,
): { lack?: FileProblem; isTentative: boolean } {
  const unsettled = found
    .filter((file) => quietStillNeeded(file.source, file, true) === undefined)
    .map((file) => stillBeingWritten(file.source, file));
  const held = [...waiting, ...unsettled];
  const unread = record.deliveries.filter(({ state }) => state === 'unread' || state === 'refused');
  const lacking = sourcesLacking({ record, coverage: coverageThrough(record, date), unread, waiting }, date)
    .filter((source) => 'files' in source)
    .filter((source) => ![...found, ...held].some((file) => file.source === source && file.namedDate === date));
  const mayCover = ({ namedDate }: { namedDate?: CalendarDate }): boolean => !namedDate || namedDate > date;
  const [missing] = lacking.filter(
    (source) =>
      ![...found, ...held.filter(({ state }) => state === 'unsettled')].some(
        (file) => file.source === source && mayCover(file),
      ),
  );
  const late = held.find(
    (file) =>
      file.namedDate === date ||
      (file.state === 'unsettled' &&
        mayCover(file) &&
        (lacking.some((one) => one === file.source) || (!file.namedDate && file.mustWait))),
  );
  if (isRefused) return { isTentative: false };
  if (late?.state !== 'missing' && missing) {
    const finding = noFileFor(record.job, missing, date);
    return { lack: { state: 'missing', finding, message: `${finding}; put it there` }, isTentative: false };
  }
  const lack = late && { state: late.state, finding: late.finding, message: `${late.finding}; ${late.advice}` };
  return { lack, isTentative: lacking.length > 0 };
}
