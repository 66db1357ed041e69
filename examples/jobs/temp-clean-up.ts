import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { task } from 'daybreak-jobs';

const ONE_DAY = 86_400_000;

export const tempCleanUp = task({
  schedule: { after: '30m' },
  run: async () => {
    const folder = process.env.UPLOADS_FOLDER ?? 'uploads';
    for (const name of await readdir(folder)) {
      const path = join(folder, name);
      if (name.endsWith('.tmp') && (await stat(path)).mtimeMs < Date.now() - ONE_DAY) await rm(path);
    }
  },
});
