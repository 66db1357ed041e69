import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Refusal } from './errors.js';

/** Checks the part of a path that comes before any date or wildcard. */
export async function checkFolder(
  root: string,
  pattern: string,
  setting: string,
  use: 'read' | 'write',
): Promise<void> {
  let folder = dirname(resolve(root, `${pattern.replace(/[{*?[(].*/s, '')}x`));
  const exists = (path: string): Promise<boolean> =>
    access(path).then(
      () => true,
      () => false,
    );
  // An export makes its own folder.
  while (use === 'write' && !(await exists(folder))) folder = dirname(folder);
  await access(folder, (use === 'read' ? constants.R_OK : constants.W_OK) | constants.X_OK).catch(() => {
    throw new Refusal(
      'bad-config',
      `${setting}: ${folder} is missing, or this user may not ${use} it; create or mount it on every worker`,
    );
  });
}
