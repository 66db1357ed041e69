import { type Caller, claimRun, requireSameDefinition } from '../engine/caller.js';
import { beginRun, slotsToRun } from './begin-run.js';
import type { JobContext } from './context.js';
import { readStepsRequest } from './request.js';
import type { RunResult } from './steps.js';

/** How far a workflow has come through the slots that it was asked for. */
export interface SlotsProgress {
  startedAt: number;
  /** The keys of those that have been dealt with. */
  done: string[];
  /** Items still set aside in them. */
  skipped: number;
  /** What a left-over run failed with, which the workflow fails with once it has done the rest. */
  leftOverFailure?: { message: string; type?: string | null; details?: unknown[] | null };
}

export type NextRun =
  | { next: 'wait' }
  | { next: 'end' }
  | { next: 'finished'; key: string; isLast: boolean; result: RunResult }
  /** A left-over run was cut short earlier and was not asked for, so its failure must not hold up the one that was. */
  | { next: 'run'; key: string; isLast: boolean; runId: number; steps: string[]; isLeftOver: boolean };

/** Begins or resumes the run of the next slot that a request has not dealt with. */
export async function beginNextRun(
  context: JobContext,
  caller: Caller,
  input: unknown,
  { startedAt, done }: SlotsProgress,
): Promise<NextRun> {
  const { db, job } = context;
  const request = readStepsRequest(input, job, new Date(startedAt));
  requireSameDefinition(caller.definition, request.definition);
  if (!(await caller.takeTurn())) return { next: 'wait' };
  const [slot, ...later] = (await slotsToRun(context, request)).filter(({ key }) => !done.includes(key));
  if (!slot) return { next: 'end' };
  const askedAt = request.askedAt ?? new Date(startedAt).toISOString();
  const isLeftOver = !request.retry && !request.slots.includes(slot);
  const begun = await beginRun(context, slot, { ...request, askedAt, execution: caller.execution });
  const place = { key: slot.key, isLast: later.length === 0 };
  if (typeof begun !== 'number') return { next: 'finished', ...place, result: begun };
  await claimRun(db, begun, request.definition);
  return { next: 'run', ...place, runId: begun, steps: job.steps.map(({ name }) => name), isLeftOver };
}
