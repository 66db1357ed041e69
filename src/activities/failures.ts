import { isGrpcServiceError } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { isTransient } from '../db/faults.js';
import { Superseded } from '../engine/fence.js';
import { JobError, PermanentFailure, Refusal } from '../base/errors.js';
import { publicMessageOf } from '../temporal/public-message.js';

/** Travels with a failure, so that a client can look up the full text. */
export interface FailureDetails {
  runId?: number;
  exitCode?: number;
}

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 10_000;

function isWorthRetrying(error: unknown, retriesAnyError: boolean): boolean {
  if (error instanceof Refusal || error instanceof JobError || error instanceof PermanentFailure) return false;
  const isTemporals = isGrpcServiceError(error) || (error instanceof Error && isGrpcServiceError(error.cause));
  return retriesAnyError || isTransient(error) || isTemporals || error instanceof Superseded;
}

/** Drops the cause and the stack, which would carry the original text into history. */
export function toApplicationFailure(
  error: unknown,
  runId: number | undefined,
  { retriesAnyError, attempt }: { retriesAnyError: boolean; attempt: number },
): ApplicationFailure {
  const details: FailureDetails = { runId, exitCode: error instanceof JobError ? error.exitCode : undefined };
  const failure = ApplicationFailure.create({
    message: publicMessageOf(error),
    type: error instanceof Refusal || error instanceof JobError ? error.name : 'Failure',
    nonRetryable: !isWorthRetrying(error, retriesAnyError),
    nextRetryDelay: Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS),
    details: [details],
  });
  failure.stack = '';
  return failure;
}
