import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/** Adds the variables in a `.env` beside the config, and then in the working folder. One that is set keeps its value. */
export function loadEnvFiles(configFile = 'daybreak.config.ts'): void {
  for (const file of [resolve(dirname(configFile), '.env'), resolve('.env')])
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) process.loadEnvFile(file);
}
