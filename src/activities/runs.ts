import { failRun, refuseRun } from '../engine/runs.js';
import { attempt, type Workplace } from './attempt.js';

export interface RunEnding {
  runId: number;
  state: 'failed' | 'refused';
  message: string;
}

/** Activities that every kind of job has. */
export interface RunActivities {
  endRun: (ending: RunEnding) => Promise<void>;
}

export function runActivities(workplace: Workplace): RunActivities {
  return {
    endRun: ({ runId, state, message }) =>
      attempt(workplace, undefined, async ({ db }) => {
        await (state === 'refused' ? refuseRun : failRun)(db, runId, message);
        workplace.log.error({ run: runId, state }, message);
      }),
  };
}
