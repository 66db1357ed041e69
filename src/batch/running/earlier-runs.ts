/** What a batch workflow's result says about all of its runs. */
interface Totals {
  runs: string[];
  skippedInAll: number;
  computed: boolean;
}

/** Adds the runs of an earlier workflow. Either may have had nothing to retry, and one that 0.1.0 began has no totals. */
export function withEarlierRuns(result: Totals | null, earlier: Partial<Totals> | null): Partial<Totals> | null {
  if (!result || !earlier?.runs) return result ?? (earlier?.runs ? earlier : null);
  const others = earlier.runs.filter((key) => !result.runs.includes(key));
  return {
    ...result,
    runs: [...others, ...result.runs],
    // The two counts may include the same runs, so they are not added.
    skippedInAll: Math.max(result.skippedInAll, others.length ? (earlier.skippedInAll ?? 0) : 0),
    computed: result.computed || Boolean(earlier.computed),
  };
}
