import { aFunction } from '../base/validate.js';

/** Where an error was thrown. */
export interface ErrorContext {
  app: string;
  job: string;
  /** The run's key, if a run had begun. */
  run?: string;
  /** The key of the item that was set aside for it, if the run went on. */
  item?: string;
}

export type OnError = (error: unknown, context: ErrorContext) => unknown;

export const onErrorOption = aFunction<OnError>();
