import type { Client } from '@temporalio/client';
import type { App, Job } from '../config/app.js';
import { type Database, openDatabase } from '../db/database.js';
import { MATCH_LANES } from '../reconcile/match-day.js';
import { connectTemporal, type Servers, SERVERS_FROM_ENVIRONMENT } from './servers.js';

const SPARE_CONNECTIONS = 3;

/** An app with its connections. Temporal is connected on first use, so reading results does not depend on it. */
export interface Session {
  app: App;
  db: Database;
  servers: Servers;
  temporal: () => Promise<Client>;
  close: () => Promise<void>;
}

/** The most connections that a job's work holds at once. */
function connectionsFor(_job: Job): number {
  return MATCH_LANES + 1;
}

export async function openSession(app: App, servers: Servers = SERVERS_FROM_ENVIRONMENT): Promise<Session> {
  const connections = app.jobs.reduce((count, job) => count + connectionsFor(job), SPARE_CONNECTIONS);
  const db = await openDatabase(await servers.databaseUrl(), connections);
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
