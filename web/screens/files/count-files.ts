import { bodyOf, ofJob } from '../../api/client.js';
import { daysOf } from '../../parts/figures.js';
import { announce } from '../../parts/toasts.js';

/** Starts the run that makes a change to the files count. `done` says what the change was, which stands either way. */
export async function countFiles(job: string, done: string): Promise<void> {
  try {
    const { days } = await bodyOf(ofJob.recount.$post({ param: { job } }));
    if (days?.joined)
      announce({
        text: `${done} A run is under way, and may be past its files; count them again once it has ended.`,
        isFailure: true,
      });
    else
      announce({
        text: `${done} ${days ? `A worker will now run ${daysOf(days.from, days.to)}.` : 'Any change shows when the job is next run.'}`,
      });
  } catch (error) {
    announce({
      text: `${done} But the run that counts it was not started: ${(error as Error).message}`,
      isFailure: true,
    });
  }
}
