import { userInfo } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { Refusal } from '../base/errors.js';
import type { App } from '../config/app.js';
import type { Role } from '../config/people.js';
import { DEFAULT_POOL_SIZE } from '../db/connection-slots.js';
import { databaseIdOf } from '../db/database-id.js';
import { type Database, openDatabase } from '../db/database.js';
import { isMigrated } from '../db/migrate.js';
import type { AnyJob, JobContext } from '../engine/job-kind.js';
import { findJobId } from '../engine/jobs.js';
import { liveWorkers } from '../engine/workers.js';
import type { Actor } from '../reconcile/decisions/signature.js';
import type { Deciding } from '../reconcile/decisions/when-idle.js';
import type { Origin } from '../temporal/origin.js';
import { connectTemporal, namespaceIdOf, type Servers, SERVERS_FROM_ENVIRONMENT } from './servers.js';

/** Longer than a lease, so that a worker which has died, or has yet to notice a new Temporal, is not held against us. */
const CHECKS_A_SECOND_APART = 12;

const USUAL_WAIT_MS = 600_000;

/** An app with its connections. Temporal is connected on first use, so reading results does not depend on it. */
export interface Session {
  app: App;
  db: Database;
  servers: Servers;
  /** Who is acting. It goes on the record with what they decide. */
  actor: () => Actor;
  /** What they may do. Whoever holds the database's own password has no roles, and may do everything. */
  roles?: Role[];
  /** How many milliseconds a decision waits for a day that is being run, unless it says. */
  wait: number;
  /** Told when a decision has to wait for a day that is being run. */
  onWait?: (date: string) => void;
  temporal: () => Promise<Client>;
  /** What marks a workflow as this database's. */
  origin: () => Promise<Origin>;
  close: () => Promise<void>;
}

/** Locks, cancellations and pauses mean nothing on a Temporal other than the one that this database's workers use. */
async function requireWorkersTemporal(db: Database, app: App, client: Client): Promise<void> {
  if (!(await isMigrated(db))) return;
  for (let checks = 0; checks < CHECKS_A_SECOND_APART; checks += 1) {
    const ids = (await liveWorkers(db, app.name)).flatMap(({ namespaceId }) => namespaceId ?? []);
    if (ids.length === 0 || ids.includes(await namespaceIdOf(client))) return;
    await delay(1000);
  }
  throw new Refusal(
    'wrong-server',
    `The workers of ${app.name} on this database use another Temporal; set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE as they have them, or stop them first`,
  );
}

/** Keeps a promise unless it is rejected. */
function once<Result>(make: () => Promise<Result>): (() => Promise<Result>) & { made?: Promise<Result> } {
  const get: ReturnType<typeof once<Result>> = () =>
    (get.made ??= make().catch((error: unknown) => {
      get.made = undefined;
      throw error;
    }));
  return get;
}

/** A container may run under an id that has no name. */
function loggedInUser(): Actor {
  let name;
  try {
    name = userInfo().username;
  } catch {
    name = `uid ${process.getuid?.()}`;
  }
  return { id: name, name, knownBy: 'login' };
}

export function deciding({ actor, wait, onWait }: Session): Deciding {
  return { actor: actor(), wait, onWait };
}

export async function openSession(app: App, servers: Servers = SERVERS_FROM_ENVIRONMENT): Promise<Session> {
  const db = await openDatabase(await servers.databaseUrl(), app.poolSize ?? DEFAULT_POOL_SIZE, app.casing);
  const temporal = once(async () => {
    const client = await connectTemporal(await servers.temporal());
    await requireWorkersTemporal(db, app, client).catch(async (error: unknown) => {
      await client.connection.close();
      throw error;
    });
    return client;
  });
  return {
    app,
    db,
    servers,
    actor: loggedInUser,
    wait: USUAL_WAIT_MS,
    temporal,
    origin: once(async () => ({ database: await databaseIdOf(db) })),
    close: async () => {
      await (await temporal.made?.catch(() => undefined))?.connection.close();
      await db.$client.end();
    },
  };
}

/** For reading. A job that has never run on this database has the id 0. */
export async function contextOf<Job extends AnyJob>({ db }: Session, job: Job): Promise<JobContext<Job>> {
  return { db, job, jobId: ((await isMigrated(db)) && (await findJobId(db, job.app, job.name))) || 0 };
}
