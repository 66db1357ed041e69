// Two environments may share a namespace and a config's name, and so a task queue. Each workflow that Daybreak starts
// therefore says in its memo which database it is for, and passes that on to its activities in a header.
import { defaultPayloadConverter, type Headers } from '@temporalio/common';

export interface Origin {
  /** From `databaseIdOf`. */
  database: string;
  /** The `daybreak run` that started the workflow, by its id in that database. */
  worker?: string;
}

export function originIn(headers: Headers): Origin | undefined {
  const { origin } = headers;
  return origin && defaultPayloadConverter.fromPayload<Origin>(origin);
}
