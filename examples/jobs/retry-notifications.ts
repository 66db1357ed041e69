import { batch } from 'daybreak-jobs';
import { eq, inArray } from 'drizzle-orm';
import { post } from './post.js';
import { notifications } from './schema.js';

/** The write takes each row out of the `where`, and the effect follows its commit. */
export const retryNotifications = batch({
  schedule: { every: '10m' },
  read: { table: notifications, key: notifications.id, where: eq(notifications.state, 'failed') },
  write: (items, { tx }) =>
    tx
      .update(notifications)
      .set({ state: 'resent' })
      .where(
        inArray(
          notifications.id,
          items.map(({ id }) => id),
        ),
      ),
  effect: ({ body }, context) => post('/notify', { body }, context),
  skipLimit: 100,
});
