import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/stack.ts',
    setupFiles: 'test/support/seed.ts',
    include: ['test/**/*.test.ts'],
    // Tests spend most of their time waiting for servers and subprocesses.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
