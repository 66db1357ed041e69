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
import { queueOf, type Session } from './session.js';

const GRPC_NOT_FOUND = 5;
const MOST_TIMES_LISTED = 10_000;
/** A job that sleeps between its runs is one long workflow. Its schedule only starts that again if it has ended. */
const RESTART_BEATS = [{ every: 10, offset: 0 }];

function scheduleOf(job: Job, schedule: Schedule): Pick<ScheduleOptions, 'spec' | 'action' | 'policies'> {
  const { cron, text, wakes } = timetableOf(schedule, job.timeZone);
  const isLoop = schedule.after && job.kind !== 'reconcile';
  const workflow =
    job.kind === 'reconcile'
      ? { workflowType: 'reconcileOnSchedule' }
      : { workflowType: 'runOnSchedule', args: [job.kind] };
  return {
    spec: {
      timezone: job.timeZone,
      // The calendar is what people read in the Web UI. The intervals make sure of the same times when the clocks change.
      calendars: cron ? [{ second: cron.seconds, minute: cron.minutes, hour: cron.hours, comment: text }] : [],
      intervals: (isLoop ? RESTART_BEATS : wakes(new Date())).map(({ every, offset }) => ({
        every: every * 1000,
        offset: offset * 1000,
      })),
    },
    action: {
      type: 'startWorkflow',
      ...workflow,
      workflowId: `${queueOf(job)}/wake`,
      taskQueue: queueOf(job),
      staticSummary: `Run what is due of ${job.name}: ${text}`,
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: '365 days' },
  };
}

async function saveSchedule(client: Client, job: Job, schedule: Schedule, paused: boolean): Promise<void> {
  const scheduleId = queueOf(job);
  const options = scheduleOf(job, schedule);
  try {
    const triggerImmediately = Boolean(schedule.after) && job.kind !== 'reconcile' && !paused;
    await client.schedule.create({ scheduleId, ...options, state: { paused, triggerImmediately } });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    // Without its previous state, an update would undo an operator's pause.
    await client.schedule.getHandle(scheduleId).update(({ state }) => ({ ...options, state }));
  }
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
    if (!job.schedule) continue;
    await markScheduled(db, await registerJob(db, job));
    await saveSchedule(
      client,
      job,
      job.schedule,
      known.some(({ name, paused }) => name === job.name && paused),
    );
  }
  for (const gone of known.filter(
    ({ name, scheduledSince }) => scheduledSince && !app.jobs.some((job) => job.name === name && job.schedule),
  )) {
    await deleteSchedule(client, queueOf(gone));
    await markUnscheduled(db, gone.app, gone.name);
  }
}

function scheduleOfJob(job: Job): Schedule {
  if (!job.schedule) throw new Refusal(`${job.name} has no \`schedule\`; it runs only when it is started`);
  return job.schedule;
}

/** A run that is under way goes on. Slots that pass during a pause are caught up with as after an outage. */
export async function setPaused(session: Session, jobName: string, paused: boolean): Promise<void> {
  const { app, db } = session;
  const job = jobNamed(app, jobName);
  scheduleOfJob(job);
  await prepareSchema(db, false);
  const handle = (await session.temporal()).schedule.getHandle(queueOf(job));
  try {
    await (paused ? handle.pause('daybreak pause') : handle.unpause('daybreak resume'));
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
