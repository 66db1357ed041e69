import { once } from 'node:events';
import { type Slice, workThrough } from '../engine/chunks.js';
import { Failure } from '../base/errors.js';
import { settingOf, type StepContext } from './context.js';
import type { TaskStep } from './definition.js';

async function callWithinTimeout(slice: Slice, context: StepContext<TaskStep>): Promise<void> {
  const { db, step, slot } = context;
  const timeout = new AbortController();
  const reason = new Failure(
    'bad-request',
    `The task did not finish within ${step.timeout / 1000} s; raise ${settingOf(context)}.timeout if it needs longer`,
  );
  const timer = setTimeout(() => timeout.abort(reason), step.timeout);
  const signal = AbortSignal.any([slice.signal, timeout.signal]);
  signal.throwIfAborted();
  try {
    // A function that ignores its signal cannot be stopped, but it is no longer waited for.
    await Promise.race([step.run({ ...slot, db, signal }), once(signal, 'abort')]);
  } finally {
    clearTimeout(timer);
    signal.throwIfAborted();
  }
}

/** Calls the function, outside any transaction, unless a checkpoint says that it has returned before. */
export function runTask(slice: Slice, context: StepContext<TaskStep>): Promise<boolean> {
  return workThrough(
    slice,
    { runId: context.run.id, step: context.step.name, part: 0 },
    async () => ({ position: null, done: true, rows: 0 }),
    async ({ done }) => {
      if (!done) await callWithinTimeout(slice, context);
      return true;
    },
  );
}
