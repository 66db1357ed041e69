// Reads an API a page at a time. A page is one chunk, and its `next` is that chunk's checkpoint.
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { deserialize } from 'node:v8';
import { z } from 'zod';
import { Failure, PassingError, PermanentFailure, Refusal } from '../../base/errors.js';
import { toJson } from '../../base/json.js';
import { validate } from '../../base/validate.js';
import { DAY_MS } from '../../calendar/dates.js';
import { bytesPerRow } from '../../engine/chunk-size.js';
import { toPayload } from '../../engine/effects.js';
import { CallTimedOut, withTimeout } from '../../engine/timeout.js';
import { copyOfSlot, settingOf, type StepContext } from '../context.js';
import type { ChunkStep, PagesReading } from '../definition.js';
import type { PagesContext } from '../options.js';
import { responseIn, retryAt } from './rate-limit.js';
import { followsTimetable } from '../scheduling/slot-use.js';
import type { Entry, Page, Reader, Source } from './source.js';

const SHORTEST_WAIT_MS = 250;
/** A wait is taken in pieces, so that a worker can stop. */
const LONGEST_PIECE_MS = 1000;

interface PagesPosition {
  cursor?: unknown;
  /** The items on the pages before. */
  count: number;
  /**
   * Brent's cycle detection: an earlier cursor, and after how many pages it came. It is renewed each time that number
   * doubles.
   */
  landmark?: { cursor: unknown; pages: number };
  pages?: number;
  /** The API has asked not to be called before this instant. */
  notBefore?: number;
}

/** The result of `pages`. It is strict, as a page whose `next` is misspelt would pass for the last. */
const fetchedPage = z.strictObject(
  { items: z.array(z.unknown()), next: z.json('must be a JSON value').optional() },
  'must give { items, next }',
);

function entryOf(key: string, item: unknown): Entry {
  return {
    key,
    row: () => structuredClone(item) as Record<string, unknown>,
    toStore: () => ({
      content: toJson(item),
      payload: toPayload(item),
    }),
  };
}

function pageOf(items: unknown[], before: number, after: PagesPosition, isLast = false): Page {
  const entries = items.map((item, index) => entryOf(`item ${before + index + 1}`, item));
  return { entries, bytesPerRow: bytesPerRow(items), isLast, positionAfter: () => JSON.stringify(after) };
}

export function pagesSource(context: StepContext<ChunkStep>, { pages }: PagesReading): Source {
  const { job, step, slot, params } = context;
  const setting = `${settingOf(context)}.read.pages`;
  const limit = { timeout: step.timeout, what: '`pages`', setting: settingOf(context) };

  /**
   * Makes `from`, `to` and `date` throw where they are unsafe. Without a schedule no slot is owed, so a job that asks
   * by its window would miss the days on which it was not run.
   */
  function guardWindow(given: PagesContext): PagesContext {
    if (followsTimetable(job) || job.schedule || (params.isNamed && +slot.to <= Date.now())) return given;
    const refuse = (): never => {
      throw new Refusal(
        'bad-request',
        `${setting} asks by the run's window; give the job a \`schedule\`, or name a day that is over with --date`,
      );
    };
    const unknown = { get: refuse, enumerable: false };
    return Object.defineProperties(given, { from: unknown, to: unknown, date: unknown });
  }

  /**
   * Handles an error from `pages`. A wait that the API asks for is returned as a page without items, so that it is
   * committed and holds for every worker. Anything else is thrown, as transient if a retry may help.
   */
  function afterError(error: unknown, from: PagesPosition): Page {
    if (error instanceof CallTimedOut) throw new PassingError(error.message, { cause: error });
    const response = responseIn(error);
    if (!response) throw error;
    const problem = `${setting} was answered with HTTP ${response.status}`;
    if (response.status !== 429 && response.status < 500) throw new Failure('job-code', problem, { cause: error });
    const at = response.status === 429 ? retryAt(response.retryAfter, Date.now()) : undefined;
    if (at === undefined) throw new PassingError(problem, { cause: error });
    if (at > Date.now() + DAY_MS)
      throw new Failure('blocked', `${problem} until ${new Date(at).toISOString()}; run the job again then to resume`);
    return pageOf([], from.count, { ...from, notBefore: Math.max(at, Date.now() + SHORTEST_WAIT_MS) });
  }

  async function fetchPage(from: PagesPosition, signal: AbortSignal): Promise<Page> {
    const { cursor, count, landmark } = from;
    let given: unknown;
    try {
      given = await withTimeout(limit, signal, (call) =>
        pages(guardWindow({ ...copyOfSlot(slot), cursor: structuredClone(cursor), signal: call.signal })),
      );
    } catch (error) {
      return afterError(error, from);
    }
    const { items, next } = validate(fetchedPage, given, `The result of ${setting}`, 'job-code');
    const isLast = !next && next !== 0;
    if (!isLast && [cursor, landmark?.cursor].some((seen) => isDeepStrictEqual(next, seen)))
      throw new PermanentFailure(
        'job-code',
        `${setting} gave an earlier cursor as \`next\`, and would never end; leave \`next\` out on the last page`,
      );
    const done = (from.pages ?? 0) + 1;
    const renewed = landmark && done < 2 * landmark.pages ? landmark : { cursor: next, pages: done };
    return pageOf(items, count, { cursor: next, count: count + items.length, pages: done, landmark: renewed }, isLast);
  }

  function open(): Reader {
    let fetched: Promise<Page> | undefined;
    return {
      async prepare(position, { signal, isOver, warn }) {
        const from = JSON.parse(position ?? '{"count":0}') as PagesPosition;
        const { notBefore = 0 } = from;
        if (notBefore > Date.now() + LONGEST_PIECE_MS)
          warn?.(`${setting} is rate limited until ${new Date(notBefore).toISOString()}`);
        while (notBefore > Date.now()) {
          if (isOver()) return false;
          await delay(Math.min(notBefore - Date.now(), LONGEST_PIECE_MS), undefined, { signal });
        }
        fetched = fetchPage(from, signal);
        // An error is left for `read` to throw inside the chunk, where the chunk loop decides on a retry.
        await fetched.catch(() => undefined);
        return true;
      },
      read: () => fetched ?? Promise.reject(new Error('A page was read before it was fetched')),
      close: async () => undefined,
    };
  }

  return {
    plan: async () => ({ ends: [null], rows: 0, warnings: [] }),
    open,
    readAgain: async (_, items) =>
      items.flatMap(({ item, payload }) => (payload ? entryOf(item, deserialize(payload)) : [])),
  };
}
