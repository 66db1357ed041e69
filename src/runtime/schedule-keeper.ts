// Keeps Temporal in line with the config and the database, also while workers with another config are up.
import { setTimeout as delay } from 'node:timers/promises';
import { and, eq, sql } from 'drizzle-orm';
import type { Logger } from '../base/log.js';
import { repeat } from '../base/repeat.js';
import { DAY_MS } from '../calendar/dates.js';
import type { Job } from '../config/app.js';
import { kindOf } from '../config/kinds.js';
import { checkpoints, jobs } from '../db/schema/runs.js';
import type { JobContext, Wake } from '../engine/job-kind.js';
import { isPaused, registerJob, setPausedFlag, type StoredJob } from '../engine/jobs.js';
import { unfinishedRuns } from '../engine/runs.js';
import { hasNewerConfig, type LiveWorker, liveWorkers, servingJob, type WorkerRow } from '../engine/workers.js';
import { executionState } from '../temporal/executions.js';
import { queueOf } from '../temporal/names.js';
import { publicMessageOf } from '../temporal/public-message.js';
import {
  createSchedule,
  definitionOf,
  deleteSchedule,
  findSchedule,
  isMirrored,
  memoOf,
  mirrorPause,
  wakeIfDue,
} from './schedules.js';
import type { Session } from './session.js';
import { startOrJoin } from './start-workflow.js';

const KEEP_EVERY_MS = 15_000;
/** An older config that is alone for this long has been rolled back to, and is not the rest of a rollout. */
const ROLLED_BACK_AFTER_MS = 600_000;
/** Temporal remembers a closed workflow for at least this long, so one that it does not know within it is lost. */
const SHORTEST_RETENTION_MS = DAY_MS;

export async function removeSchedule({ db, temporal }: Session, job: StoredJob): Promise<void> {
  await deleteSchedule(await temporal(), queueOf(job));
  await db
    .update(jobs)
    .set({ hasSchedule: false, scheduleRemovedAt: sql`now()` })
    .where(eq(jobs.id, job.id));
}

export class ScheduleKeeper {
  /** Since when each schedule has been wanted by no live worker, by the job's id. */
  private unwantedSince = new Map<number, number>();
  private hasWoken = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly worker: WorkerRow,
    private readonly log: Logger,
  ) {}

  /** Goes round again and again, beginning one interval from now. */
  async keepUntil(signal: AbortSignal): Promise<void> {
    await delay(KEEP_EVERY_MS, undefined, { signal }).catch(() => undefined);
    await repeat(signal, async () => {
      await this.keep().catch((error: unknown) => {
        if (!signal.aborted)
          this.log.warn({ cause: publicMessageOf(error) }, 'Keeping the schedules failed, and will be tried again');
      });
      return KEEP_EVERY_MS;
    });
  }

  /** One job's trouble does not keep the others from their schedules; the first is thrown at the end. */
  async keep(): Promise<void> {
    const { app, db } = this.session;
    const live = await liveWorkers(db, app.name);
    const stored = await db.select().from(jobs).where(eq(jobs.app, app.name));
    const faults: unknown[] = [];
    for (const job of app.jobs) {
      const known = stored.find(({ name }) => name === job.name);
      await this.keepJob(job, known, this.leads(job.name, live)).catch((error: unknown) => faults.push(error));
    }
    await this.removeUnwanted(stored, live);
    if (faults.length) throw faults[0];
  }

  /** Whether no live worker has the job from a config that was deployed later than ours. */
  private leads(job: string, live: LiveWorker[]): boolean {
    const ours = Number(live.find(({ config }) => config === this.worker.config)?.deployedAt);
    return servingJob(live, job).every(({ deployedAt }) => Number(deployedAt) <= ours);
  }

  private async keepJob(job: Job, known: StoredJob | undefined, leads: boolean): Promise<void> {
    const { db } = this.session;
    const context = { db, job, jobId: await registerJob(db, job) };
    const wake = kindOf(job).wake(job);
    if (wake && leads && !known?.hasSchedule) await this.noteSchedule(context.jobId);
    if (wake && (leads || known?.hasSchedule)) await this.keepSchedule(context, wake, leads);
    if (leads) await this.resumeLostRuns(context);
  }

  /** A job that is back within a day, as in a rollout, still owes the slots between. After longer it begins anew. */
  private async noteSchedule(jobId: number): Promise<void> {
    const wasAway = sql`${jobs.scheduleRemovedAt} < now() - interval '1 day'`;
    await this.session.db
      .update(jobs)
      .set({
        hasSchedule: true,
        scheduleRemovedAt: null,
        scheduledSince: sql`case when ${wasAway} or ${jobs.scheduledSince} is null then now() else ${jobs.scheduledSince} end`,
      })
      .where(and(eq(jobs.id, jobId), eq(jobs.hasSchedule, false)));
  }

  private async keepSchedule(context: JobContext, wake: Wake, leads: boolean): Promise<void> {
    const { db, job, jobId } = context;
    const [client, origin] = [await this.session.temporal(), await this.session.origin()];
    const handle = client.schedule.getHandle(queueOf(job));
    const wanted = definitionOf(job, wake, origin);
    const found = await findSchedule(handle);
    let paused = await isPaused(db, jobId);
    let hasChanged = !found || found.state.paused !== paused;
    if (!found) {
      await createSchedule(client, job, wanted, paused);
      this.log.info({ job: job.name }, 'Schedule created');
    } else {
      const isOurs = (memoOf(found).origin ?? origin).database === origin.database;
      if (leads && memoOf(found).fingerprint !== memoOf(wanted).fingerprint) {
        // Without its previous state, an update would undo a pause.
        await handle.update(({ state }) => ({ ...wanted, state }));
        this.log[isOurs ? 'info' : 'warn'](
          { job: job.name },
          isOurs ? 'Schedule updated' : 'Schedule taken over from another database',
        );
        hasChanged = true;
      }
      const isPersonsDoing = isOurs && !isMirrored(found);
      if (isPersonsDoing) await setPausedFlag(db, jobId, (paused = found.state.paused));
      if (!isMirrored(found) || found.state.paused !== paused)
        await mirrorPause(handle, found, paused, isPersonsDoing ? found.state.note : '');
    }
    if (!paused && (hasChanged || !this.hasWoken.has(job.name))) await wakeIfDue(this.session, context, wake);
    this.hasWoken.add(job.name);
  }

  private async resumeLostRuns({ db, job, jobId }: JobContext): Promise<void> {
    for (const run of (await unfinishedRuns(db, jobId)).filter(({ state }) => state === 'running')) {
      if ((await executionState(await this.session.temporal(), run.execution)) !== 'unknown') continue;
      const isRecent = (at: Date): boolean => Date.now() - +at < SHORTEST_RETENTION_MS;
      const lanes = await db
        .select({ at: checkpoints.updatedAt })
        .from(checkpoints)
        .where(eq(checkpoints.runId, run.id));
      const launch = [run.startedAt, ...lanes.map(({ at }) => at)].some(isRecent) && kindOf(job).relaunch(job, run);
      if (launch && !(await startOrJoin(this.session, job, launch)).joined)
        this.log.warn({ job: job.name, slot: run.key, run: run.id }, 'Temporal has lost this run, so it is resumed');
    }
  }

  /** An old worker that restarts during a rollout lacks the new jobs, and must leave their schedules alone. */
  private async removeUnwanted(stored: StoredJob[], live: LiveWorker[]): Promise<void> {
    const { app, db } = this.session;
    const isWanted = ({ name }: StoredJob): boolean => {
      const job = app.jobs.find((one) => one.name === name);
      return job ? kindOf(job).wake(job) !== undefined || !this.leads(name, live) : servingJob(live, name).length > 0;
    };
    const unwanted = stored.filter((job) => job.hasSchedule && !isWanted(job));
    this.unwantedSince = new Map(unwanted.map(({ id }) => [id, this.unwantedSince.get(id) ?? Date.now()]));
    if (unwanted.length === 0) return;
    const isOld = await hasNewerConfig(db, app.name, this.worker.config ?? '');
    for (const job of unwanted) {
      if (isOld && Date.now() - Number(this.unwantedSince.get(job.id)) < ROLLED_BACK_AFTER_MS) continue;
      await removeSchedule(this.session, job);
      this.log.info({ job: job.name }, 'Schedule removed');
    }
  }
}
