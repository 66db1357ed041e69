// Polls the inboxes to tell whether a day's files are there, before any run begins. It changes nothing.
import { DaybreakError, Failure } from '../../base/errors.js';
import type { CalendarDate } from '../../calendar/dates.js';
import { withInbox } from '../../inbox/reconnecting.js';
import type { ReconcileContext } from '../context.js';
import { coverageThrough } from '../coverage/period.js';
import { statementSources } from '../definition.js';
import { remainingQuietMs } from '../deliveries/quiet-period.js';
import {
  inboxOf,
  noFileFor,
  scanInbox,
  stillBeingWritten,
  type NewFile,
  type WaitingFile,
} from '../deliveries/scan-inbox.js';
import { firstDayOf, loadJobRecord, type JobRecord } from '../job-record.js';
import type { FilesSource } from '../source-settings.js';
import { sourcesMissingOn } from './day-problems.js';

/** What stands in the way of a day. */
export interface FileProblem {
  state: 'missing' | 'unsettled';
  /** What is wrong. */
  finding: string;
  /** The finding, and what to do about it. */
  message: string;
}

export interface InboxPoll {
  record: JobRecord;
  /** The files that have not been taken yet. */
  found: (NewFile & { source: FilesSource })[];
  waiting: WaitingFile[];
  /** An inbox has refused the scan, as for a wrong key. The day is then run, so that the refusal is recorded. */
  isRefused: boolean;
}

/** Scans every inbox for `date`. An inbox that cannot be reached counts as a missing file. */
export async function pollInboxes(
  context: ReconcileContext,
  signal: AbortSignal,
  from: CalendarDate,
  date: CalendarDate,
): Promise<InboxPoll> {
  const record = await loadJobRecord(context);
  const poll: InboxPoll = { record, found: [], waiting: [], isRefused: false };
  const scanRequest = { from: firstDayOf(record, from) ?? from, dates: [date], isManual: false };
  for (const source of statementSources(context.job).filter((statement) => 'files' in statement)) {
    try {
      const scan = await withInbox(inboxOf(context.job, source), signal, (use) =>
        use((inbox) => scanInbox(inbox, record, source, scanRequest)),
      );
      poll.found.push(...scan.found.map((file) => ({ ...file, source })));
      poll.waiting.push(...scan.waiting);
    } catch (error) {
      if (!(error instanceof DaybreakError)) throw error;
      const outage = {
        source,
        name: '',
        namedDate: date,
        state: 'missing',
        advice: 'run this again once it answers',
      } as const;
      if (error instanceof Failure) poll.waiting.push({ ...outage, finding: error.text.render({ redacted: true }) });
      else poll.isRefused = true;
    }
  }
  return poll;
}

/**
 * Whether a day can be run. `lack` is what it waits for. `isTentative` means that it is complete only if a file that is
 * not named for it turns out to cover it.
 */
export function readinessOf(
  { record, found, waiting, isRefused }: InboxPoll,
  date: CalendarDate,
): { problem?: FileProblem; isTentative: boolean } {
  const unsettled = found
    .filter((file) => remainingQuietMs(file.source, file, true) === undefined)
    .map((file) => stillBeingWritten(file.source, file));
  const held = [...waiting, ...unsettled];
  const unread = record.deliveries.filter(({ state }) => state === 'unread' || state === 'refused');
  const uncovered = sourcesMissingOn({ record, coverage: coverageThrough(record, date), unread, waiting }, date)
    .filter((source) => 'files' in source)
    .filter((source) => ![...found, ...held].some((file) => file.source === source && file.namedDate === date));
  const mayCover = ({ namedDate }: { namedDate?: CalendarDate }): boolean => !namedDate || namedDate > date;
  const [missing] = uncovered.filter(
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
        (uncovered.some((source) => source === file.source) || (!file.namedDate && file.mustWait))),
  );
  if (isRefused) return { isTentative: false };
  if (late?.state !== 'missing' && missing) {
    const finding = noFileFor(record.job, missing, date);
    return { problem: { state: 'missing', finding, message: `${finding}; put it there` }, isTentative: false };
  }
  const problem = late && { state: late.state, finding: late.finding, message: `${late.finding}; ${late.advice}` };
  return { problem, isTentative: uncovered.length > 0 };
}
