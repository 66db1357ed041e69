import pRetry from 'p-retry';
import { Failure, PermanentFailure } from '../base/errors.js';
import type { Inbox, InboxConnection } from './inbox.js';

/** With the pauses between them, about fifteen seconds. */
export const RETRIES = { retries: 5, minTimeout: 500 };

/** Does some work with an inbox, and does it again on a new connection if this one is cut. */
export type UseInbox = <Result>(work: (connection: InboxConnection) => Promise<Result>) => Promise<Result>;

/** Connects when it is first needed, and closes at the end. */
export async function withInbox<Result>(
  inbox: Inbox,
  signal: AbortSignal,
  visit: (use: UseInbox) => Promise<Result>,
): Promise<Result> {
  let connection: InboxConnection | undefined;
  const use: UseInbox = (work) =>
    pRetry(async () => work((connection ??= await inbox.connect(signal))), {
      ...RETRIES,
      signal,
      shouldRetry: ({ error }) => error instanceof Failure && !(error instanceof PermanentFailure),
      async onFailedAttempt({ error }) {
        if (!(error instanceof Failure)) return;
        await connection?.close();
        connection = undefined;
      },
    });
  try {
    return await visit(use);
  } finally {
    await connection?.close();
  }
}
