import { isGrpcServiceError } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { isPassing, serverErrorIn } from '../db/faults.js';
import { Superseded } from '../engine/fence.js';
import { codeOf, Failure, JobError, LastingFailure, messageOf, PassingError, Refusal, withoutData } from '../errors.js';

/** Travels with a failure, so that a client can look up the full text. */
export interface FailureDetails {
  runId?: number;
  exitCode?: number;
}

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 10_000;

// Errors about the statement or the server. Others may quote a value.
const STATES_WITHOUT_DATA = /^(?:0A|25|3F|42|54|55)/;

/** What may be said of an error in a log or in workflow history, where no row may appear. */
export function publicMessageOf(error: unknown): string {
  if (error instanceof Refusal || error instanceof Failure || error instanceof Superseded)
    return withoutData(error.message);
  const code = codeOf(error);
  const isSystemError = error instanceof Error && 'syscall' in error && !('path' in error);
  if (
    isGrpcServiceError(error) ||
    (isPassing(error) && !(error instanceof PassingError)) ||
    isSystemError ||
    (serverErrorIn(error) && STATES_WITHOUT_DATA.test(code ?? ''))
  )
    return messageOf(error);
  const name = serverErrorIn(error) ? 'PostgreSQL error' : error instanceof Error ? error.name : 'Error';
  return `${name}${code ? ` ${code}` : ''}; its text may hold data, so only \`daybreak status\` shows it`;
}

function isWorthRetrying(error: unknown, retriesAnyError: boolean): boolean {
  if (error instanceof Refusal || error instanceof JobError || error instanceof LastingFailure) return false;
  const isTemporals = isGrpcServiceError(error) || (error instanceof Error && isGrpcServiceError(error.cause));
  return retriesAnyError || isPassing(error) || isTemporals || error instanceof Superseded;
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
