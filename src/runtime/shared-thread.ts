// Each job has its own task queue and so its own Temporal `Worker`, and the SDK starts a thread for each worker's
// workflows. Sharing one thread saves 35 MB and a quarter of a second for each job.
//
// That takes overriding a protected method, as no public setting of the SDK does as well:
// - `workflowThreadPoolSize` counts the threads of one worker, and is already 1.
// - `debugMode` runs workflows on the main thread, where its promise hook makes every `await` of the process 20 times
//   slower. It also takes over `unhandledRejection` and `Error.prepareStackTrace`, and turns off deadlock detection.
// - A worker polls exactly one task queue, and the jobs cannot share one. `daybreak run` must take only its own job's
//   work, workers in a rollout have different jobs, and open workflows stay on the queue that they began on.
//
// The SDK's version is pinned, and `override` fails the build if a new one drops the method or changes its type.
import { Worker } from '@temporalio/worker';

type CreateThread = (typeof Worker)['createWorkflowCreator'];

/**
 * A subclass of `Worker` whose instances run their workflows on one thread, which ends with the last of them. The
 * thread has the first instance's bundle and activity names. Only local activities go by those names, and none is used.
 */
export function sharedThreadWorkerClass(): typeof Worker {
  let thread: ReturnType<CreateThread> | undefined;
  let workerCount = 0;

  return class extends Worker {
    protected static override async createWorkflowCreator(...args: Parameters<CreateThread>): ReturnType<CreateThread> {
      const shared = await (thread ??= super.createWorkflowCreator(...args));
      workerCount += 1;
      return {
        createWorkflow: (workflow) => shared.createWorkflow(workflow),
        destroy: async () => (--workerCount === 0 ? shared.destroy() : undefined),
      };
    }
  };
}
