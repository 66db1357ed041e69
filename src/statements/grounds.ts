import type { Reading } from './statement.js';

/** Collects, as sentences for a person, what a bank file's own figures prove and what had to be assumed. */
export class Grounds {
  private readonly claims = new Map<string, boolean>();
  private readonly assumptions = new Set<string>();

  /** A claim is proved if it held every time that it was checked. */
  check(claim: string, holds: boolean): void {
    this.claims.set(claim, holds && this.claims.get(claim) !== false);
  }

  assume(sentence: string): void {
    this.assumptions.add(sentence);
  }

  sentences(): Pick<Reading, 'proved' | 'assumed'> {
    return {
      proved: [...this.claims].flatMap(([claim, holds]) => (holds ? [claim] : [])),
      assumed: [...this.assumptions],
    };
  }
}
