import type { Client } from '@temporalio/client';
import type { App, Job } from '../config/app.js';
import { poolSizeFor } from '../config/pool-size.js';
import { type Database, openDatabase } from '../db/database.js';
import { isMigrated } from '../db/migrate.js';
import { findJobId } from '../engine/jobs.js';
import { connectTemporal, type Servers, SERVERS_FROM_ENVIRONMENT } from './servers.js';

/** An app with its connections. Temporal is connected on first use, so reading results does not depend on it. */
export interface Session {
  app: App;
  db: Database;
  servers: Servers;
  temporal: () => Promise<Client>;
  close: () => Promise<void>;
}

export async function openSession(app: App, servers: Servers = SERVERS_FROM_ENVIRONMENT): Promise<Session> {
  const db = await openDatabase(await servers.databaseUrl(), app.poolSize ?? poolSizeFor(app.jobs), app.casing);
  let client: Promise<Client> | undefined;
  return {
    app,
    db,
    servers,
    temporal: () =>
      (client ??= servers
        .temporal()
        .then(connectTemporal)
        .catch((error: unknown) => {
          client = undefined;
          throw error;
        })),
    close: async () => {
      await (await client?.catch(() => undefined))?.connection.close();
      await db.$client.end();
    },
  };
}

/** The name of a job's task queue and of its schedule, and the start of each of its workflow ids. */
export function queueOf({ app, name }: Pick<Job, 'app' | 'name'>): string {
  return `${app}/${name}`;
}

/** Undefined if the job has never run on this database. */
export async function jobIdOf({ db }: Session, job: Job): Promise<number | undefined> {
  return (await isMigrated(db)) ? findJobId(db, job.app, job.name) : undefined;
}
