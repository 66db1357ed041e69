// Keeps the loops of a watched job going in this process, for as long as it is the worker that watches that job.
import { startSlice } from '../activities/attempt.js';
import { isWorthRetrying } from '../activities/failures.js';
import type { JobHost } from '../activities/host.js';
import { repeat } from '../base/repeat.js';
import { kindOf } from '../config/kinds.js';
import { backoffMs } from '../engine/backoff.js';
import type { Watcher, WatchLoop } from '../engine/job-kind.js';
import { registerJob } from '../engine/jobs.js';
import { clearError, noteError } from '../engine/runs.js';
import { startEntityWorkflow } from '../temporal/entity-workflows.js';
import { queueOf } from '../temporal/names.js';
import { publicMessageOf } from '../temporal/public-message.js';
import type { Lease } from './lease.js';
import type { Session } from './session.js';

/** A table can change under a worker, as when row-level security is turned on. */
const CHECK_EVERY_MS = 30_000;
const STAND_BY_MS = 250;
const RUN_KEY = 'watch';

/** `mustStop` aborts when a chunk that is under way has had its time to finish. */
export async function keepWatching(
  session: Session,
  host: JobHost,
  lease: Lease,
  mustStop: AbortSignal,
): Promise<void> {
  const { db, job, log, observers, stopping } = host;
  const kind = kindOf(job);
  if (kind.wake(job)?.starts !== 'when-triggered') return;
  const watcher: Watcher = {
    onExpired: (lateMs) => observers.metrics?.expired(lateMs),
    // A workflow that cannot be started costs only its entry in the Web UI: the sweep expires the row all the same.
    track: (row) =>
      void Promise.all([session.temporal(), session.origin()])
        .then(([client, origin]) => startEntityWorkflow(client, queueOf(job), row, origin))
        .catch((error: unknown) => log.debug(publicMessageOf(error))),
  };
  let watch: { jobId: number; runId: number; loops: WatchLoop[] } | undefined;
  let checkedAt = -Infinity;
  /** The rounds that fail for a reason that will not pass. The check is 0, and the loops follow. */
  const failing = new Set<number>();
  const running: Promise<void>[] = [];

  async function report(error: unknown, place: number): Promise<void> {
    const cause = publicMessageOf(error);
    log.warn({ cause }, 'Watching the deadlines failed, and will be tried again');
    if (isWorthRetrying(error, false) || !watch) return;
    if (!failing.has(place)) observers.onError?.(error, { run: RUN_KEY });
    failing.add(place);
    await noteError(db, watch.runId, error);
    await observers.alert?.([RUN_KEY, cause], { event: 'failed', run: RUN_KEY, text: `${RUN_KEY} failed. ${cause}` });
  }

  function keepUp(place: number, round: () => Promise<number>): Promise<void> {
    let failures = 0;
    return repeat(stopping, async () => {
      if (!lease.isWatcherOf(job.name) || (place > 0 && failing.has(0))) return STAND_BY_MS;
      try {
        const restMs = await round();
        failures = 0;
        if (failing.delete(place) && failing.size === 0 && watch) await clearError(db, watch.runId);
        return restMs;
      } catch (error) {
        checkedAt = -Infinity;
        if (!stopping.aborted) await report(error, place).catch(() => undefined);
        return backoffMs('step', failures++);
      }
    });
  }

  async function runLoop(index: number): Promise<number> {
    const slice = startSlice(host, watch && { id: watch.runId, key: RUN_KEY }, { signal: mustStop });
    const isOver = (): boolean => slice.isOver() || !lease.isWatcherOf(job.name);
    return (await watch?.loops[index]?.({ ...slice, isOver })) ?? STAND_BY_MS;
  }

  await keepUp(0, async () => {
    if (performance.now() - checkedAt < CHECK_EVERY_MS) return STAND_BY_MS;
    // The job has another id once it has taken over a renamed one.
    const jobId = await registerJob(db, job);
    const fresh = jobId === watch?.jobId ? undefined : await kind.watch?.({ db, job, jobId }, watcher);
    if (fresh) watch = { ...fresh, jobId };
    await kind.check(db, job);
    checkedAt = performance.now();
    if (watch && failing.size === 0) await clearError(db, watch.runId);
    for (const index of watch?.loops.keys() ?? []) running[index] ??= keepUp(index + 1, () => runLoop(index));
    return STAND_BY_MS;
  });
  await Promise.all(running);
}
