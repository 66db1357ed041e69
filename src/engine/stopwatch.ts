import type { Timing } from '../db/schema/runs.js';

const LONGEST_STATEMENT = 200;

type Phase = keyof Timing['ms'];

/** Adds up where a lane's time goes. */
export class Stopwatch {
  readonly timing: Timing;

  constructor(soFar: Timing = { ms: {} }) {
    this.timing = structuredClone(soFar);
  }

  add(phase: Phase, ms: number): void {
    this.timing.ms[phase] = (this.timing.ms[phase] ?? 0) + ms;
  }

  async time<Result>(phase: Phase, work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    try {
      return await work();
    } finally {
      this.add(phase, performance.now() - start);
    }
  }

  /** Keeps a statement's text only, without its values. */
  readonly onStatement = (text: string, ms: number): void => {
    if (text === 'commit') {
      this.add('commit', ms);
      this.add('busy', ms);
    } else if (ms > (this.timing.slowest?.ms ?? 0)) {
      this.timing.slowest = {
        statement: text
          .trimStart()
          .slice(0, 2 * LONGEST_STATEMENT)
          .replace(/\s+/g, ' ')
          .slice(0, LONGEST_STATEMENT)
          .toWellFormed(),
        ms,
      };
    }
  };
}
