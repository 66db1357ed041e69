import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/stack.ts',
    setupFiles: 'test/support/seed.ts',
    // The tests in test/slow wait out real outages and rollouts, or start many commands. `npm run test:slow` runs those.
    include: [process.env.SLOW ? 'test/slow/**/*.test.ts' : 'test/**/*.test.ts'],
    exclude: process.env.SLOW ? [] : ['test/slow/**'],
    // Tests spend most of their time waiting for servers and subprocesses.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 60_000,
  },
});
