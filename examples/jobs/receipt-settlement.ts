import { existsSync } from 'node:fs';
import { batch, insertMany, JobError, sequence, task } from 'daybreak-jobs';
import { receipts } from './schema.js';

/** Exits 47 if the sender has not confirmed the day's file. */
export const receiptSettlement = sequence({
  steps: {
    checkManifest: task({
      run: ({ date }) => {
        if (!existsSync(`inbox/receipts-${date}.manifest`))
          throw new JobError(`No manifest for ${date}`, { exitCode: 47 });
      },
    }),
    load: batch({
      read: { file: 'inbox/receipts-{date}.csv', columns: ['number', 'cents'] },
      process: ({ number, cents }) => ({ number, cents: Number(cents) }),
      write: (items, { tx }) => insertMany(tx, receipts, items, { upsertOn: [receipts.number] }),
      skipLimit: 5,
    }),
  },
});
