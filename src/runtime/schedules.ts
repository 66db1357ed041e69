// One job's schedule in Temporal. It only says when to ask the database what is due, so it can always be made again.
import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleDescription,
  type ScheduleHandle,
  ScheduleNotFoundError,
  type ScheduleOptions,
  ScheduleOverlapPolicy,
  WorkflowExecutionAlreadyStartedError,
} from '@temporalio/client';
import { Failure } from '../base/errors.js';
import type { Beat } from '../calendar/timetable.js';
import { kindOf } from '../config/kinds.js';
import { fingerprintOf } from '../engine/fingerprint.js';
import type { AnyJob, JobContext, Wake } from '../engine/job-kind.js';
import { queueOf, workflowIdOf } from '../temporal/names.js';
import type { Origin } from '../temporal/origin.js';
import { GRPC_NOT_FOUND } from './servers.js';
import type { Session } from './session.js';

/** The schedule of a loop only starts it again if it has ended. */
const RESTART_BEATS = [{ every: 60, offset: 0 }];
const TRIES_TO_PAUSE = 5;
/** Ends the note of a state that the database knows of. Any other state was set by a person, in Temporal's own tools. */
const MIRRORED = '[daybreak]';

type Definition = Pick<ScheduleOptions, 'spec' | 'action' | 'policies'>;

/** What a schedule's workflows carry. The fingerprint shows whether the schedule is as a config wants it. */
interface WakeMemo {
  origin?: Origin;
  fingerprint?: string;
  beats?: Beat[];
}

export function memoOf({ action }: Pick<ScheduleDescription | Definition, 'action'>): WakeMemo {
  return action.memo ?? {};
}

export function definitionOf(job: AnyJob, { workflowType, args, text, starts }: Wake, origin: Origin): Definition {
  const cron = typeof starts === 'object' ? starts.cron : undefined;
  const beats = typeof starts === 'object' ? starts.wakes(new Date()) : starts === 'loop' ? RESTART_BEATS : [];
  const spec = {
    timezone: job.timeZone,
    // The calendar is what people read in the Web UI. The intervals make sure of the same times when the clocks change.
    calendars: cron ? [{ second: cron.seconds, minute: cron.minutes, hour: cron.hours, comment: text }] : [],
    intervals: beats.map(({ every, offset }) => ({ every: every * 1000, offset: offset * 1000 })),
  };
  return {
    spec,
    action: {
      type: 'startWorkflow',
      workflowType,
      args,
      workflowId: workflowIdOf(job, 'wake'),
      taskQueue: queueOf(job),
      staticSummary: `Run what is due of ${job.name}: ${text}`,
      memo: { origin, beats, fingerprint: fingerprintOf([spec, workflowType, args, origin]) } satisfies WakeMemo,
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: '365 days' },
  };
}

export async function findSchedule(handle: ScheduleHandle): Promise<ScheduleDescription | undefined> {
  try {
    return await handle.describe();
  } catch (error) {
    if (error instanceof ScheduleNotFoundError) return undefined;
    throw error;
  }
}

/** Does nothing if another worker has just made it. */
export async function createSchedule(
  client: Client,
  job: AnyJob,
  definition: Definition,
  paused: boolean,
): Promise<void> {
  try {
    await client.schedule.create({ scheduleId: queueOf(job), ...definition, state: { paused, note: MIRRORED } });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
  }
}

export async function deleteSchedule(client: Client, scheduleId: string): Promise<void> {
  try {
    await client.workflowService.deleteSchedule({ namespace: client.options.namespace, scheduleId });
  } catch (error) {
    if ((error as { code?: unknown }).code !== GRPC_NOT_FOUND) throw error;
  }
}

export function isMirrored({ state }: ScheduleDescription): boolean {
  return state.note?.endsWith(MIRRORED) ?? false;
}

/**
 * Of the pauses, resumes and triggers that reach a schedule together, Temporal heeds only the last, and says nothing.
 * So this looks, and tries again, unless a person has set the state since `found` was read: that is the later wish.
 */
export async function mirrorPause(
  handle: ScheduleHandle,
  found: ScheduleDescription,
  paused: boolean,
  reason = '',
): Promise<void> {
  const note = `${reason} ${MIRRORED}`.trim();
  for (let tries = 0; tries < TRIES_TO_PAUSE; tries += 1) {
    await (paused ? handle.pause(note) : handle.unpause(note));
    const now = await handle.describe();
    if (now.state.paused === paused || (!isMirrored(now) && now.state.note !== found.state.note)) return;
  }
  throw new Failure(
    'unreachable',
    `Temporal did not ${paused ? 'pause' : 'resume'} the schedule ${handle.scheduleId}; try again`,
  );
}

/** Has a job catch up now, and not at its schedule's next time. Unlike a person's trigger, it runs only what is due. */
export async function wakeIfDue(
  session: Session,
  context: JobContext,
  { starts, workflowType, args }: Wake,
): Promise<void> {
  const { job } = context;
  const client = await session.temporal();
  if (starts === 'loop') return client.schedule.getHandle(queueOf(job)).trigger(ScheduleOverlapPolicy.SKIP);
  if (starts === 'when-triggered' || !(await kindOf(job).due(context, new Date()))) return;
  const options = { workflowId: workflowIdOf(job, 'wake'), taskQueue: queueOf(job), args };
  await client.workflow
    .start(workflowType, { ...options, memo: { origin: await session.origin() } })
    .catch((error: unknown) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
}
