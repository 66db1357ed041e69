import { endRun, refuseRun } from '../engine/runs.js';
import { attempt, type Workplace } from './attempt.js';

export interface RunEnding {
  runId: number;
  state: 'failed' | 'refused' | 'cancelled';
  message: string;
}

/** Activities that every kind of job has. */
export interface RunActivities {
  endRun: (ending: RunEnding) => Promise<void>;
}

/** `discardsRefused` is for a kind whose runs write only to Daybreak's own tables. */
export function runActivities(workplace: Workplace, discardsRefused: boolean): RunActivities {
  return {
    endRun: ({ runId, state, message }) =>
      attempt(workplace, undefined, async ({ db }) => {
        await (state === 'refused' && discardsRefused
          ? refuseRun(db, runId, message)
          : endRun(db, runId, state, message));
        workplace.log[state === 'cancelled' ? 'info' : 'error']({ run: runId, state }, message);
      }),
  };
}
