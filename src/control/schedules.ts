import { type Client, ScheduleAlreadyRunning, type ScheduleOptions, ScheduleOverlapPolicy } from '@temporalio/client';
import { and, eq, isNotNull } from 'drizzle-orm';
import { ZonedCron } from '../calendar/cron.js';
import { wakesOf } from '../calendar/schedule.js';
import type { Job } from '../config/app.js';
import { jobs } from '../db/schema/runs.js';
import { markScheduled, markUnscheduled, registerJob } from '../engine/jobs.js';
import { queueOf, type Session } from './session.js';

const GRPC_NOT_FOUND = 5;

function scheduleOf(job: Job, expression: string): Pick<ScheduleOptions, 'spec' | 'action' | 'policies'> {
  const cron = new ZonedCron(expression, job.timeZone);
  const comment = `${expression} (${job.timeZone})`;
  return {
    spec: {
      timezone: job.timeZone,
      // The calendar is what people read in the Web UI. The intervals make sure of the same times when the clocks change.
      calendars: [{ second: cron.seconds, minute: cron.minutes, hour: cron.hours, comment }],
      intervals: wakesOf(cron, new Date()).map(({ every, offset }) => ({ every: every * 1000, offset: offset * 1000 })),
    },
    action: {
      type: 'startWorkflow',
      workflowType: 'reconcileOnSchedule',
      workflowId: `${queueOf(job)}/wake`,
      taskQueue: queueOf(job),
      staticSummary: `Run what is due of ${job.name}: ${comment}`,
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: '365 days' },
  };
}

async function saveSchedule(client: Client, job: Job, expression: string): Promise<void> {
  const scheduleId = queueOf(job);
  const schedule = scheduleOf(job, expression);
  try {
    await client.schedule.create({ scheduleId, ...schedule });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    // Without its previous state, an update would undo an operator's pause.
    await client.schedule.getHandle(scheduleId).update(({ state }) => ({ ...schedule, state }));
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
  for (const job of app.jobs) {
    if (!job.schedule) continue;
    await markScheduled(db, await registerJob(db, job));
    await saveSchedule(client, job, job.schedule.cron);
  }
  const scheduled = await db
    .select({ app: jobs.app, name: jobs.name })
    .from(jobs)
    .where(and(eq(jobs.app, app.name), isNotNull(jobs.scheduledSince)));
  for (const known of scheduled) {
    if (app.jobs.some((job) => job.name === known.name && job.schedule)) continue;
    await deleteSchedule(client, queueOf(known));
    await markUnscheduled(db, known.app, known.name);
  }
}
