import { prepareSchema } from '../db/migrate.js';
import { Refusal } from '../errors.js';
import type { Logger } from '../log.js';
import { syncSchedules } from './schedules.js';
import type { Session } from './session.js';
import { type RunningWorker, startWorkers } from './workers.js';

/** Starts a long-running worker for every job of the app, with the schedules that its config asks for. */
export async function serve(session: Session, log: Logger, mayMigrate?: boolean): Promise<RunningWorker> {
  const { app } = session;
  await prepareSchema(session.db, mayMigrate);
  await syncSchedules(session);
  if (app.jobs.length === 0) throw new Refusal('The config has no jobs, so a worker has nothing to do; add one');
  const worker = await startWorkers(session, app.jobs, log);
  log.info({ app: app.name, jobs: app.jobs.map(({ name }) => name) }, 'Worker ready');
  return worker;
}
