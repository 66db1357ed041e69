import { defaultPayloadConverter } from '@temporalio/common';
import { workflowInfo, type WorkflowInterceptorsFactory } from '@temporalio/workflow';

/** Tells each activity which database its workflow is for; see `temporal/origin.ts`. */
export const interceptors: WorkflowInterceptorsFactory = () => ({
  outbound: [
    {
      scheduleActivity(input, next) {
        const origin = workflowInfo().memo?.['origin'];
        return next(origin ? { ...input, headers: { origin: defaultPayloadConverter.toPayload(origin) } } : input);
      },
    },
  ],
});
