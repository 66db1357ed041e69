// Carries out a rule that takes one line at a time.
import { sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { CLAIM, type Tie } from '../../db/schema/reconcile.js';
import { sum } from '../../money/amount.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { allocationOf, choose, inInstalments, type Line, type Proposal } from './choose-lines.js';
import type { LineEvidence } from './evidence/line-evidence.js';
import type { Item } from './evidence/our-rows.js';
import { settledRowAgainst } from './evidence/settled.js';
import { weigh } from './evidence/why.js';
import {
  freeRows,
  isWeakerThan,
  MOST_CANDIDATES_SHOWN,
  MOST_SHOWN_OF_A_SET,
  notingTies,
  type RuleAtWork,
} from './free-rows.js';
import { evidenceOfLines, loadOurRows, loadSettledRows } from './load-evidence.js';
import { closeRows, reopenRows } from './move-rows.js';
import { type LineOutcome, type LineRule, RANK } from './rules/outcome.js';

/** A match can settle what made another line wait. Whatever still waits after these is taken up by the next day. */
const MOST_ROUNDS = 3;

function tieOf(claim: number, offers: Item[][], why: string | undefined): Tie {
  const shown = offers.slice(0, MOST_CANDIDATES_SHOWN);
  const sets = shown
    .filter((rows) => rows.length > 1)
    .map((rows) => ({
      ids: rows.slice(0, MOST_SHOWN_OF_A_SET).map(({ tag }) => tag),
      rows: rows.length,
      amount: sum(rows.map(({ amount }) => amount)),
      currency: rows[0]?.currency ?? '',
    }));
  const ids = [...new Set(shown.flat().map(({ tag }) => tag))].slice(0, MOST_CANDIDATES_SHOWN);
  return { claim, ids, why, sets: sets.length ? sets : undefined };
}

/** What a rule has made of all the lines, before any row is given to one. */
class Round {
  readonly proposals: Proposal[] = [];
  readonly instalments = new Map<Item, Line[]>();
  /** By the id of the line or row that each is noted on. */
  readonly ties = new Map<string, Tie>();
  /** The rows whose match may tell what a waiting line is for. */
  readonly awaited = new Set<Item>();

  /** `settled` has the rows that are no longer open, and that the line may name. */
  add(evidence: LineEvidence, outcome: LineOutcome, settled: Item[]): void {
    const { id, amount, isMatched } = evidence.line;
    const line = { id, amount, isMatched };
    if (outcome.instalmentOf && !isMatched) {
      const others = this.instalments.get(outcome.instalmentOf);
      if (others) others.push(line);
      else this.instalments.set(outcome.instalmentOf, [line]);
    }
    if (outcome.is === 'match') {
      const { rows, rank, isGuessed } = outcome;
      if (isMatched && !(evidence.isSumOf(rows) && rows.some((row) => !row.isMatched))) return;
      const [{ why }, paid] = [weigh(evidence, rows), settledRowAgainst(evidence, rows, settled)];
      if (!paid) this.proposals.push({ rows, rank, isGuessed, lines: [line], why });
      else if (!isMatched)
        this.ties.set(
          id,
          tieOf(CLAIM.doubt, [rows], `${why}; but it names ${paid.reference}, which is already settled`),
        );
    } else if (outcome.is !== 'nothing' && !isMatched) this.wait(evidence, outcome.is, outcome.offers);
  }

  private wait(evidence: LineEvidence, reason: 'tie' | 'doubt', offers: Item[][]): void {
    const [first, second] = offers;
    const why = first && weigh(evidence, first).why + (reason === 'tie' && second ? '; others fit as well' : '');
    this.ties.set(evidence.line.id, tieOf(CLAIM[reason], offers, why));
    for (const row of offers.flat()) {
      this.awaited.add(row);
      if (reason === 'tie') this.ties.set(row.id, { claim: CLAIM.tie, ids: [evidence.line.tag] });
    }
  }
}

async function playRound(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  atWork: RuleAtWork,
  decide: LineRule,
): Promise<{ ties: Map<string, Tie>; mayGoOn: boolean }> {
  const [rows, round] = [freeRows(job, day, atWork.weakness), new Round()];
  const { ties, awaited } = round;
  if ((await rowsOf(tx, sql`select from (${rows}) as rows where side = 'theirs' limit 1`)).length === 0)
    return { ties, mayGoOn: false };
  const ours = await loadOurRows(tx, job, day, rows);
  for await (const page of evidenceOfLines(tx, day, ours, rows)) {
    const decided = page
      .filter(({ line }) => !line.isClaimed)
      .map((evidence) => ({ evidence, outcome: decide(evidence) }));
    const fits = decided.flatMap(({ evidence, outcome }) =>
      outcome.is === 'match' ? { evidence, rows: outcome.rows } : [],
    );
    const settled = await loadSettledRows(tx, day, fits);
    for (const { evidence, outcome } of decided) round.add(evidence, outcome, settled.get(evidence) ?? []);
  }

  const { chosen, passedOver } = choose([...round.proposals, ...inInstalments(round.instalments)]);
  for (const { lines, rows: own, rank, why } of passedOver)
    for (const { id } of lines)
      ties.set(id, tieOf(CLAIM.doubt, rank === RANK.unnamed ? [own] : [], `${why}; another line fits as well`));
  const undone = chosen.flatMap(({ lines, rows: own }) => [...lines, ...own].filter(({ isMatched }) => isMatched));
  await reopenRows(
    tx,
    day,
    undone.map(({ id }) => id),
    { among: isWeakerThan(atWork.weakness) },
  );
  await closeRows(tx, day, chosen.map(allocationOf), { type: 'matched', ...atWork });
  const hasFreed = chosen.some((proposal) => proposal.rows.some((row) => awaited.has(row)));
  return { ties, mayGoOn: hasFreed || passedOver.some(({ rank }) => rank !== RANK.unnamed) };
}

export async function matchLines(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  atWork: RuleAtWork,
  decide: LineRule,
): Promise<void> {
  let last = await playRound(tx, job, day, atWork, decide);
  for (let round = 1; round < MOST_ROUNDS && last.mayGoOn; round += 1)
    last = await playRound(tx, job, day, atWork, decide);
  await tx.execute(sql`
    with undecided as materialized (
      select (given ->> 0)::bigint as row_id, given -> 1 as tie from jsonb_array_elements(${JSON.stringify([...last.ties])}::jsonb) as given),
    ${notingTies(day, atWork.weakness)} select`);
}
