import { Worker } from '@temporalio/worker';

type CreateThread = (typeof Worker)['createWorkflowCreator'];
type LoadBundle = (typeof Worker)['getOrCreateBundle'];

/**
 * A kind of Temporal worker whose instances run their workflows on one thread. Left to itself each would start its own,
 * at 40 MB for each job.
 */
export function sharingOneThread(): typeof Worker {
  let bundle: ReturnType<LoadBundle> | undefined;
  let thread: ReturnType<CreateThread> | undefined;
  let users = 0;

  return class extends Worker {
    protected static override getOrCreateBundle(...given: Parameters<LoadBundle>): ReturnType<LoadBundle> {
      return (bundle ??= super.getOrCreateBundle(...given));
    }

    protected static override async createWorkflowCreator(
      ...given: Parameters<CreateThread>
    ): ReturnType<CreateThread> {
      const shared = await (thread ??= super.createWorkflowCreator(...given));
      users += 1;
      return {
        createWorkflow: (workflow) => shared.createWorkflow(workflow),
        destroy: async () => (--users === 0 ? shared.destroy() : undefined),
      };
    }
  };
}
