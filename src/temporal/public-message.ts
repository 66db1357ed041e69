import { isGrpcServiceError } from '@temporalio/client';
import { codeOf, Failure, messageOf, Refusal, withoutData } from '../base/errors.js';
import { isDriverFault, isPassing, serverErrorIn } from '../db/faults.js';
import { Superseded } from '../engine/fence.js';

// Errors about the statement or the server. Others may quote a value.
const STATES_WITHOUT_DATA = /^(?:0A|25|3F|42|54|55)/;

function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}

function isHarmless(error: Error): boolean {
  if (serverErrorIn(error) === error) return isPassing(error) || STATES_WITHOUT_DATA.test(codeOf(error) ?? '');
  if ('syscall' in error) return !('path' in error);
  return isDriverFault(error);
}

/** What may be said of an error in a log or in workflow history, where no row may appear. */
export function publicMessageOf(error: unknown): string {
  if (error instanceof Refusal || error instanceof Failure || error instanceof Superseded)
    return withoutData(error.message);
  const code = codeOf(error);
  if (isGrpcServiceError(error)) return messageOf(error);
  // Only the cause's own words: whoever wrapped it may have added a row.
  const harmless = causesOf(error).find(isHarmless);
  if (harmless) return messageOf(harmless);
  const name = serverErrorIn(error) ? 'PostgreSQL error' : error instanceof Error ? error.name : 'Error';
  return `${name}${code ? ` ${code}` : ''}; its text may hold data, so only \`daybreak status\` shows it`;
}
