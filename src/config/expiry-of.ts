import { type ExpiryInTheApp, inTheApp } from '../expire/in-the-app.js';
import { jobOfKind, resolveApp } from './app.js';
import type { Config, JobName } from './define.js';

/** The conditions and the call that an app uses in its own queries. Call it once, and keep the result. */
export function expiryOf<Given extends Config>(config: Given, job: JobName<Given, 'expire'>): ExpiryInTheApp {
  const app = resolveApp(config, process.cwd(), 'The config');
  return inTheApp(jobOfKind(app, job, 'expire'), app.casing);
}
