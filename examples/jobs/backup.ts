import { execFile } from 'node:child_process';
import { rename } from 'node:fs/promises';
import { promisify } from 'node:util';
import { task } from 'daybreak-jobs';

export const backup = task({
  schedule: { cron: '30 3 * * *', catchUp: 'latest' },
  timeout: '2h',
  run: async ({ date, signal }) => {
    const file = `${process.env.BACKUP_FOLDER ?? '.'}/shop-${date}.dump`;
    // On the command line, the password would show in the process list.
    const url = new URL(process.env.DATABASE_URL!);
    const env = { ...process.env, PGPASSWORD: decodeURIComponent(url.password) };
    url.password = '';
    await promisify(execFile)('pg_dump', ['--format=custom', `--file=${file}.part`, url.href], { env, signal });
    await rename(`${file}.part`, file);
  },
});
