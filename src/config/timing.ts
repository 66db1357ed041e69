import { readInstant } from '../calendar/dates.js';
import { timetableOf } from '../calendar/timetable.js';
import { Refusal } from '../base/errors.js';
import { type App, type Job, jobNamed } from './app.js';

const MOST_TIMES_LISTED = 10_000;

/** An expire job without a schedule watches its deadlines. */
export function watches({ kind, schedule }: Job): boolean {
  return kind === 'expire' && !schedule;
}

/** Whether the job is one long workflow, which watches or which sleeps between its runs. */
export function isLoop(job: Job): boolean {
  return watches(job) || ('steps' in job && job.schedule?.after !== undefined);
}

export function runsByItself(job: Job): boolean {
  return job.schedule !== undefined || watches(job);
}

export function scheduleText(job: Job): string | undefined {
  if (watches(job)) return 'at each deadline';
  return job.schedule && timetableOf(job.schedule, job.timeZone).text;
}

export function lackOfSchedule(job: Job): Refusal {
  const instead = watches(job) ? 'it expires each row at its deadline' : 'it runs only when it is started';
  return new Refusal('bad-config', `${job.name} has no \`schedule\`; ${instead}`);
}

/** The times at which a job will run, from the same code that runs it. For `after`, as if each run took no time. */
export function upcomingTimes(
  app: App,
  jobName: string,
  { from, count = 5 }: { from?: string; count?: number } = {},
): Date[] {
  const job = jobNamed(app, jobName);
  const { schedule } = job;
  if (!schedule) throw lackOfSchedule(job);
  const start = from === undefined ? new Date() : readInstant(from, job.timeZone);
  if (!start) throw new Refusal('bad-config', '`from` must be a date or an ISO time, such as 2027-03-27T00:00:00Z');
  if (!Number.isInteger(count) || count < 1 || count > MOST_TIMES_LISTED)
    throw new Refusal('bad-config', `\`count\` must be a number from 1 to ${MOST_TIMES_LISTED}`);
  const { after } = schedule;
  const next = after ? (time: Date) => new Date(+time + after) : timetableOf(schedule, job.timeZone).next;
  const times: Date[] = [];
  for (let time = next(start); time && times.length < count; time = next(time)) times.push(time);
  return times;
}
