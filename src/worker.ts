import { resolveApp } from './config/app.js';
import type { Config } from './config/define.js';
import { serve } from './control/serve.js';
import { openSession } from './control/session.js';
import type { RunningWorker } from './control/workers.js';
import { createLogger } from './log.js';

export type { RunningWorker };

export interface WorkerOptions {
  /** The folder that file patterns start from. The default is the working folder. */
  root?: string;
  /** Whether to migrate the `daybreak` schema first. The default is true. */
  migrate?: boolean;
}

/** What `daybreak worker` does, inside a program of your own. It handles no signals: call `stop` yourself. */
export async function startWorker(
  config: Config,
  { root = process.cwd(), migrate }: WorkerOptions = {},
): Promise<RunningWorker> {
  const session = await openSession(resolveApp(config, root, 'The config'));
  try {
    const worker = await serve(session, createLogger('info'), migrate);
    const stopped = worker.stopped.finally(session.close);
    return { stopped, stop: () => worker.stop().then(() => stopped) };
  } catch (error) {
    await session.close();
    throw error;
  }
}
