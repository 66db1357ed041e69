// What is particular to an activity that comes through Temporal: heartbeats, and workers that share its task queue.
import type { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import { PermanentFailure, Refusal } from '../base/errors.js';
import type { Execution } from '../db/schema/runs.js';
import { backoffMs } from '../engine/backoff.js';
import { acquireLock } from '../engine/jobs.js';
import { pinVersion } from '../engine/runs.js';
import { leaseEndOf, liveWorkers } from '../engine/workers.js';
import { executionState } from '../temporal/executions.js';
import { type Origin, originIn } from '../temporal/origin.js';
import { HandBack } from './failures.js';
import { type ActivityCall, activityCalls, type Claim, type JobHost } from './host.js';

const HEARTBEAT_MS = 1000;
/** About half a minute's worth. A worker of the right database that is there has taken the activity long before. */
const MOST_HAND_BACKS_TO_ANOTHER_DATABASE = 60;
const MOST_HAND_BACKS_TO_A_STAYING_WORKER = 8;

/** The process that has taken an activity. */
export interface Taker {
  databaseId: string;
  /** False for `daybreak run`. */
  staysUp: boolean;
}

/** Heartbeats carry each lane's progress for people to read, and this count for the next try. */
type Heartbeat = Record<string, string | number> & { handedBack?: number };

async function isForAnotherDatabase({ db }: JobHost, { databaseId }: Taker, origin: Origin): Promise<boolean> {
  // A copy of a server's disk has the same id, but not the row of a command that started after the copy was made.
  return origin.database !== databaseId || (origin.worker !== undefined && !(await leaseEndOf(db, origin.worker)));
}

/** Throws `HandBack` if another worker should take the activity. */
async function admit(
  host: JobHost,
  taker: Taker,
  { origin, execution, handedBack }: { origin?: Origin; execution: Execution; handedBack: number },
  { run, version }: Claim,
): Promise<void> {
  const { db, job } = host;
  // A workflow that was started with `temporal` belongs to the database in which its run began.
  const isOwnRun = run === undefined || run?.execution.runId === execution.runId;
  if (origin ? await isForAnotherDatabase(host, taker, origin) : !isOwnRun) {
    const advice = `only workers of another database take the work of ${job.app}/${job.name}; start one on this database, and give each environment its own \`name\` or TEMPORAL_NAMESPACE`;
    if (handedBack < MOST_HAND_BACKS_TO_ANOTHER_DATABASE) throw new HandBack('This worker is on another database');
    throw new Refusal('wrong-server', `The step was not done, as ${advice}`);
  }
  if (!isOwnRun) throw new PermanentFailure('stopped', 'The run has been removed, or taken over by another workflow');
  if (!origin && !run && !taker.staysUp && handedBack < MOST_HAND_BACKS_TO_A_STAYING_WORKER)
    throw new HandBack('This is a command that was started for another run');

  if (!version || version === host.version) return;
  const live = await liveWorkers(db, job.app);
  if (live.some(({ versions, namespaceId }) => namespaceId && versions[job.name] === version))
    throw new HandBack('Another worker has the version of the job that this run began with');
  if (run) await pinVersion(db, run.id, host.version);
}

function callOf(
  host: JobHost,
  taker: Taker,
  context: Context,
  origin: Origin | undefined,
  beat: Heartbeat,
): ActivityCall {
  const { info, client } = context;
  const { workflowId = '', runId = '' } = info.workflowExecution ?? {};
  const execution = { workflowId, runId };
  const { handedBack = 0 } = beat;
  const attempt = info.attempt - handedBack;
  const isOpen = async (holder: Execution): Promise<boolean> =>
    !['closed', 'unknown'].includes(await executionState(client, holder));
  return {
    name: info.activityType,
    execution,
    signal: context.cancellationSignal,
    attempt,
    isLastOf: (tries) => attempt >= tries,
    admit: (claim) => admit(host, taker, { origin, execution, handedBack }, claim),
    acquireLock: (jobId) => acquireLock(host.db, jobId, execution, isOpen),
    onCommit({ step, purpose, part, rows, expected }) {
      if (purpose === 'rows') beat[`${step} #${part}`] = expected ? `${rows} of ${expected} rows` : `${rows} rows`;
    },
  };
}

export function temporalCalls(host: JobHost, taker: Taker): ActivityInterceptorsFactory {
  return (context) => ({
    inbound: {
      async execute(input, next) {
        const { handedBack = 0 } = (context.info.heartbeatDetails ?? {}) as Heartbeat;
        const beat: Heartbeat = handedBack ? { handedBack } : {};
        const heartbeats = setInterval(() => context.heartbeat(beat), HEARTBEAT_MS);
        try {
          return await activityCalls.run(callOf(host, taker, context, originIn(input.headers), beat), () =>
            next(input),
          );
        } catch (error) {
          if (!(error instanceof HandBack)) throw error;
          // The SDK sends the last heartbeat before it reports a failure.
          context.heartbeat({ handedBack: handedBack + 1 });
          // Without some chance in the pause, two workers that poll in turn could keep to the wrong turns.
          const nextRetryDelay = Math.ceil(backoffMs('handBack', handedBack) * (0.5 + Math.random()));
          const failure = ApplicationFailure.create({ message: error.message, type: 'HandBack', nextRetryDelay });
          throw Object.assign(failure, { stack: '' });
        } finally {
          clearInterval(heartbeats);
        }
      },
    },
  });
}
