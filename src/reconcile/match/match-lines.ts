// Carries out a rule that takes one line at a time.
import { sql } from 'drizzle-orm';
import { type Queryable, rowsOf } from '../../db/database.js';
import { CLAIM } from '../../db/schema/reconcile.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import { allocationOf, choose, inInstalments, type Instalments, memberOf, Proposals } from './choose-lines.js';
import type { LineEvidence } from './evidence/line-evidence.js';
import type { Item } from './evidence/our-rows.js';
import { settledRowAgainst } from './evidence/settled.js';
import { weigh } from './evidence/why.js';
import { freeRows, isWeakerThan, type RuleAtWork } from './free-rows.js';
import { LineTies, tieOf } from './line-ties.js';
import { evidenceOfLines, loadOurRows, loadSettledRows } from './load-evidence.js';
import { closeRows, reopenRows } from './move-rows.js';
import { type LineOutcome, type LineRule, RANK } from './rules/outcome.js';

/** A match can settle what made another line wait. Whatever still waits after these is taken up by the next day. */
const MOST_ROUNDS = 3;

/** What a rule has made of all the lines, before any row is given to one. */
class Round {
  readonly proposals = new Proposals();
  /** By the id of their row. */
  readonly instalments = new Map<string, Instalments>();
  readonly ties = new LineTies();
  /** The ids of the rows whose match may tell what a waiting line is for. */
  readonly awaited = new Set<string>();

  /** `settled` has the rows that are no longer open, and that the line may name. */
  add(evidence: LineEvidence, outcome: LineOutcome, settled: Item[]): void {
    const line = memberOf(evidence.line);
    const [{ id, isMatched }, { instalmentOf }] = [line, outcome];
    if (instalmentOf && !isMatched) {
      const known = this.instalments.get(instalmentOf.id);
      if (known) known.lines.push(line);
      else this.instalments.set(instalmentOf.id, { row: memberOf(instalmentOf), lines: [line] });
    }
    if (outcome.is === 'match') {
      const { rows, rank, isGuessed } = outcome;
      if (isMatched && !(evidence.isSumOf(rows) && rows.some((row) => !row.isMatched))) return;
      const [{ why }, paid] = [weigh(evidence, rows), settledRowAgainst(evidence, rows, settled)];
      if (!paid) this.proposals.add({ rows: rows.map(memberOf), rank, isGuessed, lines: [line], why });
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
      this.awaited.add(row.id);
      if (reason === 'tie' && !this.ties.has(row.id))
        this.ties.set(row.id, { claim: CLAIM.tie, ids: [evidence.line.tag] });
    }
  }
}

/** Gives whether another round is to follow. The last one notes its ties. */
async function playRound(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  atWork: RuleAtWork,
  decide: LineRule,
  isLast: boolean,
): Promise<boolean> {
  const [rows, round] = [freeRows(job, day, atWork.weakness), new Round()];
  const { ties, awaited, proposals, instalments } = round;
  const stop = (): Promise<false> => ties.store(tx, day, atWork.weakness).then(() => false);
  if ((await rowsOf(tx, sql`select from (${rows}) as rows where side = 'theirs' limit 1`)).length === 0) return stop();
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
  for (const proposal of inInstalments(instalments.values())) proposals.add(proposal);

  let mayGoOn = false;
  for (const slice of proposals.slices()) {
    const { chosen, passedOver } = choose(slice);
    for (const { lines, rows: own, rank, why } of passedOver)
      for (const { id } of lines)
        ties.set(id, tieOf(CLAIM.doubt, rank === RANK.unnamed ? [own] : [], `${why}; another line fits as well`));
    const members = chosen.flatMap(({ lines, rows: own }) => [...lines, ...own]);
    const undone = members.flatMap(({ id, isMatched }) => (isMatched ? id : []));
    await reopenRows(tx, day, undone, { among: isWeakerThan(atWork.weakness) });
    await closeRows(tx, day, chosen.map(allocationOf), { type: 'matched', ...atWork });
    mayGoOn ||= members.some(({ id }) => awaited.has(id)) || passedOver.some(({ rank }) => rank !== RANK.unnamed);
  }
  return (mayGoOn && !isLast) || stop();
}

export async function matchLines(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  atWork: RuleAtWork,
  decide: LineRule,
): Promise<void> {
  for (let round = 1, goesOn = true; goesOn; round += 1)
    goesOn = await playRound(tx, job, day, atWork, decide, round === MOST_ROUNDS);
}
