import { defineSearchAttributeKey } from '@temporalio/common';
import {
  ActivityCancellationType,
  CancellationScope,
  executeChild,
  isCancellation,
  makeContinueAsNewFunc,
  proxyActivities,
  setCurrentDetails,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { Runner } from './runner.js';

const SCHEDULED_START = defineSearchAttributeKey('TemporalScheduledStartTime', 'DATETIME');

function step<Activities>(summary: string, timeout?: number): Activities {
  return proxyActivities({
    summary,
    // An activity returns after about half a minute. Only one long statement, such as a snapshot, takes it further.
    startToCloseTimeout: timeout ?? '6h',
    heartbeatTimeout: '10s',
    // A dead worker's step is handed on at once. The activity itself counts its tries and sets the backoff of an error,
    // as a try that a worker only hands back must not count. NotFoundError is a worker that lacks the activity.
    retry: { initialInterval: '200ms', backoffCoefficient: 1, nonRetryableErrorTypes: ['NotFoundError'] },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  }) as Activities;
}

async function together<Result>(work: (() => Promise<Result>)[]): Promise<Result[]> {
  const scope = new CancellationScope();
  const failures: unknown[] = [];
  const stopOthers = (error: unknown): never => {
    failures.push(error);
    scope.cancel();
    throw error;
  };
  const running = await scope.run(async () => work.map((start) => start().catch(stopOthers)));
  await Promise.allSettled(running);
  if (failures.length) throw failures[0];
  return Promise.all(running);
}

export function temporalRunner(): Runner {
  const { startTime, typedSearchAttributes, memo } = workflowInfo();
  return {
    startedAt: startTime.getTime(),
    wokenFor: typedSearchAttributes.get(SCHEDULED_START)?.getTime(),
    beats: memo?.beats as Runner['beats'],
    step,
    together,
    child: <Result>(type: string, workflowId: string, input: unknown) =>
      executeChild(type, { workflowId, args: [input], memo }) as Promise<Result>,
    sleep: (ms, summary) => sleep(ms, { summary }),
    describe: setCurrentDetails,
    isHistoryLong: () => workflowInfo().continueAsNewSuggested,
    continueAsNew: makeContinueAsNewFunc({ memo }),
    isCancellation,
    isCancelled: () => CancellationScope.current().consideredCancelled,
    evenIfCancelled: (work) => CancellationScope.nonCancellable(work),
  };
}
