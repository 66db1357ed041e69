import {
  type Client,
  ScheduleAlreadyRunning,
  ScheduleNotFoundError,
  type ScheduleOptions,
  ScheduleOverlapPolicy,
} from '@temporalio/client';
import { eq } from 'drizzle-orm';
import { readInstant } from '../calendar/dates.js';
import type { Schedule } from '../calendar/schedule.js';
import { timetableOf } from '../calendar/timetable.js';
import { type App, type Job, jobNamed } from '../config/app.js';
import { prepareSchema } from '../db/migrate.js';
import { jobs } from '../db/schema/runs.js';
import { markScheduled, markUnscheduled, registerJob } from '../engine/jobs.js';
import { Refusal } from '../errors.js';
import { WATCH } from '../expire/home.js';
import { cancelIfRunning } from './cancel.js';
import { queueOf, type Session } from './session.js';

const GRPC_NOT_FOUND = 5;
const MOST_TIMES_LISTED = 10_000;
/** A job that watches, or sleeps between its runs, is one long workflow. Its schedule only starts that if it has ended. */
const RESTART_BEATS = [{ every: 60, offset: 0 }];

function isLoop({ kind, schedule }: Job): boolean {
  return kind === 'expire' ? !schedule : kind !== 'reconcile' && schedule?.after !== undefined;
}

export function hasSchedule(job: Job): boolean {
  return job.schedule !== undefined || isLoop(job);
}

export function scheduleText(job: Job): string | undefined {
  return job.schedule
    ? timetableOf(job.schedule, job.timeZone).text
    : job.kind === 'expire'
      ? 'at each deadline'
      : undefined;
}

function workflowOf(job: Job): { workflowType: string; args: unknown[] } {
  if (job.kind === 'expire')
    return { workflowType: 'expire', args: [job.schedule ? { scheduled: true } : { watch: true }] };
  return job.kind === 'reconcile'
    ? { workflowType: 'reconcileOnSchedule', args: [] }
    : { workflowType: 'runOnSchedule', args: [job.kind] };
}

function scheduleOf(job: Job): Pick<ScheduleOptions, 'spec' | 'action' | 'policies'> {
  const timetable = job.schedule && !isLoop(job) ? timetableOf(job.schedule, job.timeZone) : undefined;
  const cron = timetable?.cron;
  const beats = timetable?.wakes(new Date()) ?? RESTART_BEATS;
  return {
    spec: {
      timezone: job.timeZone,
      // The calendar is what people read in the Web UI. The intervals make sure of the same times when the clocks change.
      calendars: cron
        ? [{ second: cron.seconds, minute: cron.minutes, hour: cron.hours, comment: timetable.text }]
        : [],
      intervals: beats.map(({ every, offset }) => ({ every: every * 1000, offset: offset * 1000 })),
    },
    action: {
      type: 'startWorkflow',
      ...workflowOf(job),
      workflowId: `${queueOf(job)}/wake`,
      taskQueue: queueOf(job),
      staticSummary: `Run what is due of ${job.name}: ${scheduleText(job)}`,
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: '365 days' },
  };
}

async function saveSchedule(client: Client, job: Job, pausedIfNew: boolean): Promise<boolean> {
  const handle = client.schedule.getHandle(queueOf(job));
  const options = scheduleOf(job);
  let paused = pausedIfNew;
  try {
    await client.schedule.create({ scheduleId: handle.scheduleId, ...options, state: { paused } });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    await handle.update(({ state }) => {
      paused = state.paused;
      // Without its previous state, an update would undo an operator's pause.
      return { ...options, state };
    });
  }
  if (isLoop(job) && !paused) await handle.trigger(ScheduleOverlapPolicy.SKIP);
  return paused;
}

async function deleteSchedule(client: Client, scheduleId: string): Promise<void> {
  try {
    await client.workflowService.deleteSchedule({ namespace: client.options.namespace, scheduleId });
  } catch (error) {
    if ((error as { code?: unknown }).code !== GRPC_NOT_FOUND) throw error;
  }
}

/** Creates, updates and removes this app's schedules to follow its config. */
export async function syncSchedules({ app, db, temporal }: Session): Promise<void> {
  const client = await temporal();
  const known = await db.select().from(jobs).where(eq(jobs.app, app.name));
  for (const job of app.jobs) {
    if (!hasSchedule(job)) continue;
    const jobId = await registerJob(db, job);
    await markScheduled(db, jobId);
    const paused = await saveSchedule(
      client,
      job,
      known.some((one) => one.id === jobId && one.paused),
    );
    await db.update(jobs).set({ paused }).where(eq(jobs.id, jobId));
  }
  for (const gone of known.filter(
    ({ name, scheduledSince }) => scheduledSince && !app.jobs.some((job) => job.name === name && hasSchedule(job)),
  )) {
    await deleteSchedule(client, queueOf(gone));
    await markUnscheduled(db, gone.app, gone.name);
  }
}

function scheduleOfJob(job: Job): Schedule {
  if (!job.schedule)
    throw new Refusal(
      `${job.name} has no \`schedule\`; ${job.kind === 'expire' ? 'it expires each row at its deadline' : 'it runs only when it is started'}`,
    );
  return job.schedule;
}

/** A run that is under way goes on. Slots that pass during a pause are caught up with as after an outage. */
export async function setPaused(session: Session, jobName: string, paused: boolean): Promise<void> {
  const { app, db } = session;
  const job = jobNamed(app, jobName);
  if (!hasSchedule(job)) scheduleOfJob(job);
  await prepareSchema(db, false);
  const handle = (await session.temporal()).schedule.getHandle(queueOf(job));
  try {
    await (paused ? handle.pause('daybreak pause') : handle.unpause('daybreak resume'));
    // The watch that a pause has just cancelled may not have ended yet, and the next must not be skipped for it.
    const ifRunning = job.kind === 'expire' ? ScheduleOverlapPolicy.BUFFER_ONE : ScheduleOverlapPolicy.SKIP;
    if (isLoop(job) && !paused) await handle.trigger(ifRunning);
    if (isLoop(job) && paused && job.kind === 'expire') await cancelIfRunning(session, job, WATCH);
  } catch (error) {
    // The first worker will create the schedule, in the state that is noted here.
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
  await db
    .update(jobs)
    .set({ paused })
    .where(eq(jobs.id, await registerJob(db, job)));
}

/** The times at which a job will run, from the same code that runs it. For `after`, as if each run took no time. */
export function upcomingTimes(
  app: App,
  jobName: string,
  { from, count = 5 }: { from?: string; count?: number } = {},
): Date[] {
  const job = jobNamed(app, jobName);
  const schedule = scheduleOfJob(job);
  const start = from === undefined ? new Date() : readInstant(from, job.timeZone);
  if (!start) throw new Refusal('`from` must be a date or an ISO time, such as 2027-03-27T00:00:00Z');
  if (!Number.isInteger(count) || count < 1 || count > MOST_TIMES_LISTED)
    throw new Refusal(`\`count\` must be a number from 1 to ${MOST_TIMES_LISTED}`);
  const { after } = schedule;
  const next = after ? (time: Date) => new Date(+time + after) : timetableOf(schedule, job.timeZone).next;
  const times: Date[] = [];
  for (let time = next(start); time && times.length < count; time = next(time)) times.push(time);
  return times;
}
