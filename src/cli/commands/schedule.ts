import { DateTime } from 'luxon';
import { jobNamed } from '../../config/app.js';
import { loadApp } from '../../config/load.js';
import { upcomingTimes } from '../../config/timing.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printJson, printParagraphs, table, tell } from '../output.js';

export async function schedule(
  _invocation: Invocation,
  jobName: string,
  options: CommonOptions & { from?: string; count?: number },
): Promise<Outcome> {
  const app = await loadApp(options.config);
  const times = upcomingTimes(app, jobName, options);
  const { timeZone: zone, schedule: timing } = jobNamed(app, jobName);
  if (timing?.after) tell('Each run waits for the end of the one before, so these are the earliest times');
  const local = (time: Date): string =>
    DateTime.fromJSDate(time, { zone }).toFormat('ccc yyyy-MM-dd HH:mm:ss ZZ', { locale: 'en' });
  await (options.json
    ? printJson(times)
    : printParagraphs([
        table(
          [zone, 'Instant'],
          times.map((time) => [local(time), time.toISOString()]),
        ),
      ]));
  return {};
}
