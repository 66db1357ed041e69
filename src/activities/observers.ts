import type { Alert } from '../config/alerts.js';
import type { RunState } from '../db/schema/runs.js';

export interface Recorder {
  rows: (step: string, count: number) => void;
  runEnded: (state: RunState, seconds: number) => void;
  expired: (lateMs: number) => void;
}

/** How one job's activities tell the outside what happened. Each is there only if somebody is listening. */
export interface Observers {
  metrics?: Recorder;
  /** Alerts about the same `subject` are one alert. */
  alert?: (subject: unknown[], alert: Pick<Alert, 'event' | 'run' | 'text' | 'newBreaks'>) => Promise<void>;
}
