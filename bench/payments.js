import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const DATE = '2026-03-02';

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export async function runScript(name, ...options) {
  return (await promisify(execFile)(process.execPath, [here(name), ...options])).stdout;
}

let rowsLoaded;

/** Generates a day and loads our side of it into `payments`, unless that of the last call was as large. */
export async function loadDay({ folder }, rows) {
  const day = join(folder, DATE);
  if (rows !== rowsLoaded) {
    rowsLoaded = rows;
    await runScript('make-day.js', '--out', day, '--rows', String(rows), '--date', DATE);
    await runScript('reconcile-baselines.js', day, 'load');
  }
  return { day, truth: JSON.parse(readFileSync(join(day, 'truth.json'), 'utf8')) };
}
