import { jobNamed } from '../../config/app.js';
import { loadApp } from '../../config/load.js';
import { planLaunch, type RunOptions } from '../../control/start-run.js';
import { sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { reportDay, type ReportOptions } from '../report-day.js';
import { runHere } from '../run-here.js';

type Options = CommonOptions & RunOptions & ReportOptions & { migrate: boolean };

export async function run(invocation: Invocation, jobName: string, options: Options): Promise<Outcome> {
  const { date, from, to, again } = options;
  const app = await loadApp(options.config);
  const launch = planLaunch(jobNamed(app, jobName), { date, from, to, again });
  const session = await sessionFor(invocation, app);
  const ran = await runHere(invocation, session, launch, options.migrate);
  return reportDay(session, `${jobName}, ${ran.result.date}`, ran, options);
}
