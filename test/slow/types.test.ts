import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ROOT } from '../support/project.js';

test('the compiler accepts the examples, and catches the mistakes in test/types', () => {
  const options = '--strict --noEmit --skipLibCheck --module nodenext --target es2023'.split(' ');
  const files = [
    'test/types/config.ts',
    'test/types/callbacks.ts',
    'examples/jobs/daybreak.config.ts',
    'examples/expiry/app.ts',
  ];
  const { stdout, status } = spawnSync('npx', ['tsc', ...options, ...files], { cwd: ROOT, encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
}, 120_000);
