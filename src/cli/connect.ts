import type { App } from '../config/app.js';
import { loadApp } from '../config/load.js';
import { isTwoFilesJob, twoFilesApp } from '../config/two-files.js';
import { openSession, type Session } from '../runtime/session.js';
import { serversWithDefault, type ServersWithDefault } from '../local/servers.js';
import type { CommonOptions, Invocation } from './invocation.js';
import { tell } from './output.js';

export function serversFor(invocation: Invocation, usualPorts = false): ServersWithDefault {
  const servers = serversWithDefault({ workingFolder: process.cwd(), tell, usualPorts });
  invocation.defer(servers.release);
  return servers;
}

export async function sessionFor(invocation: Invocation, app: App, servers = serversFor(invocation)): Promise<Session> {
  const session = await openSession(app, servers);
  invocation.defer(session.close);
  return session;
}

/** The app that has this job. The results of `daybreak reconcile` can be listed without a config. */
export async function appWith(job: string, { config }: CommonOptions): Promise<App> {
  return isTwoFilesJob(job) ? twoFilesApp(job) : loadApp(config);
}
