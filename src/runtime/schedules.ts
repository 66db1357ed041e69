import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleOptions,
  ScheduleOverlapPolicy,
} from '@temporalio/client';
import { eq } from 'drizzle-orm';
import { Failure } from '../base/errors.js';
import { timetableOf } from '../calendar/timetable.js';
import { type Job, jobNamed } from '../config/app.js';
import { isLoop, lackOfSchedule, runsByItself, scheduleText, watches } from '../config/timing.js';
import { prepareSchema } from '../db/migrate.js';
import { jobs } from '../db/schema/runs.js';
import { markScheduled, markUnscheduled, registerJob } from '../engine/jobs.js';
import { WATCH } from '../expire/outbox.js';
import { cancelIfRunning } from '../service/cancel.js';
import { GRPC_NOT_FOUND } from './servers.js';
import { queueOf, type Session } from './session.js';

/** The schedule of a loop only starts it again if it has ended. */
const RESTART_BEATS = [{ every: 60, offset: 0 }];
const TRIES_TO_PAUSE = 5;

function workflowOf(job: Job): { workflowType: string; args: unknown[] } {
  if (job.kind === 'expire')
    return { workflowType: 'expire', args: [watches(job) ? { watch: true } : { scheduled: true }] };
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
    if (!runsByItself(job)) continue;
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
    ({ name, scheduledSince }) => scheduledSince && !app.jobs.some((job) => job.name === name && runsByItself(job)),
  )) {
    await deleteSchedule(client, queueOf(gone));
    await markUnscheduled(db, gone.app, gone.name);
  }
}

/** Of the pauses, resumes and triggers that reach a schedule together, Temporal heeds only the last, and says nothing. */
async function pauseOrResume(handle: ScheduleHandle, paused: boolean): Promise<void> {
  for (let tries = 0; tries < TRIES_TO_PAUSE; tries += 1) {
    await (paused ? handle.pause('daybreak pause') : handle.unpause('daybreak resume'));
    if ((await handle.describe()).state.paused === paused) return;
  }
  throw new Failure(
    'unreachable',
    `Temporal did not ${paused ? 'pause' : 'resume'} the schedule ${handle.scheduleId}; try again`,
  );
}

/** A run that is under way goes on. Slots that pass during a pause are caught up with as after an outage. */
export async function setPaused(session: Session, jobName: string, paused: boolean): Promise<void> {
  const { app, db } = session;
  const job = jobNamed(app, jobName);
  if (!runsByItself(job)) throw lackOfSchedule(job);
  await prepareSchema(db, false);
  const handle = (await session.temporal()).schedule.getHandle(queueOf(job));
  try {
    await pauseOrResume(handle, paused);
    // The watch that a pause has just cancelled may not have ended yet, and the next must not be skipped for it.
    const ifRunning = watches(job) ? ScheduleOverlapPolicy.BUFFER_ONE : ScheduleOverlapPolicy.SKIP;
    if (isLoop(job) && !paused) await handle.trigger(ifRunning);
    if (watches(job) && paused) await cancelIfRunning(session, job, WATCH);
  } catch (error) {
    // The first worker will create the schedule, in the state that is noted here.
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
  await db
    .update(jobs)
    .set({ paused })
    .where(eq(jobs.id, await registerJob(db, job)));
}
