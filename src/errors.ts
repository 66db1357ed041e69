/** The call, the config or the input is wrong. Trying again cannot help until a person changes it. */
export class Refusal extends Error {
  override name = 'Refusal';
}

/** An input changed under a run. Nothing was published, and a new run can succeed once the input has settled. */
export class InputChanged extends Refusal {
  override name = 'InputChanged';
}

const LONGEST_QUOTE = 60;

/** Marks a piece of the user's data in a message, so that `withoutData` can take it out again. */
export function quoted(data: string): string {
  const short = data.length > LONGEST_QUOTE ? `${data.slice(0, LONGEST_QUOTE)}…` : data;
  return `“${short.replace(/[“”\p{Cc}]/gu, ' ')}”`;
}

/** The form of a message that may go to a log or into workflow history. */
export function withoutData(message: string): string {
  return message.replace(/“[^”]*”/g, '“…”');
}

/** Node's or PostgreSQL's code for an error, wherever in the chain of causes it is. */
export function codeOf(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  return 'code' in error && typeof error.code === 'string' ? error.code : codeOf(error.cause);
}

/** The message of the innermost cause. Drizzle's wrapper would add the whole query and every bound value. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error.message.startsWith('Failed query:') ? messageOf(error.cause) : error.message;
}

/** Something went wrong that running again may mend, and the message says it all. */
export class Failure extends Error {
  override name = 'Failure';
}
