import { destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

/** JSON lines on standard error. `DAYBREAK_LOG_LEVEL` outranks the caller's default. */
export function createLogger(level: 'info' | 'warn' | 'error' | 'silent'): Logger {
  return pino(
    {
      level: process.env['DAYBREAK_LOG_LEVEL'] ?? level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ dest: 2, sync: true }),
  );
}
