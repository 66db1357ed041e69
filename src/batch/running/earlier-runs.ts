import { countSetAsideOfJob } from '../../engine/set-aside.js';
import type { StepsContext } from '../context.js';

/** What a batch workflow's result says about all of its runs. */
interface Totals {
  runs: string[];
  skippedInAll: number;
  computed: boolean;
}

/** Adds the runs of an earlier workflow. Either may have had nothing to retry, and one that 0.1.0 began has no totals. */
export async function withEarlierRuns(
  result: Totals | null,
  earlier: Partial<Totals> | null,
  { db, jobId }: StepsContext,
): Promise<Partial<Totals> | null> {
  if (!result || !earlier?.runs) return result ?? (earlier?.runs ? earlier : null);
  const runs = [...earlier.runs.filter((key) => !result.runs.includes(key)), ...result.runs];
  return {
    ...result,
    runs,
    // Counted afresh, as the two workflows may have worked on the same runs.
    skippedInAll: await countSetAsideOfJob(db, jobId, runs),
    computed: result.computed || Boolean(earlier.computed),
  };
}
