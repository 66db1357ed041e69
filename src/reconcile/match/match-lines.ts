// Carries out a rule that takes one line at a time.
import { sql } from 'drizzle-orm';
import { groupedBy } from '../../base/grouped-by.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import type { Tie } from '../../db/schema/reconcile.js';
import { type Amount, compare, magnitude, negate, sum } from '../../money/amount.js';
import type { Day } from '../day.js';
import type { ReconcileJob } from '../definition.js';
import type { Item } from './evidence/our-rows.js';
import { weigh } from './evidence/why.js';
import { freeRows, isWeakerThan, notingTies, type RuleAtWork } from './free-rows.js';
import { evidenceOfLines, loadLookAlikes, loadOurRows } from './load-evidence.js';
import { type ClosedSet, closeRows, reopenRows } from './move-rows.js';
import type { LineOutcome, LineRule } from './rules/outcome.js';

const MOST_OFFERS = 5;
const MOST_SHOWN_OF_A_SET = 20;
/** A match can settle what made another line wait. Whatever still waits after these is taken up by the next day. */
const MOST_ROUNDS = 3;

interface Proposal extends Omit<Extract<LineOutcome, { is: 'match' }>, 'is'> {
  line: Pick<Item, 'id' | 'amount' | 'isMatched' | 'date'>;
  why: string;
  /** Its payer is known only by what earlier matches have taught, so it teaches nothing itself. */
  isByAccount: boolean;
}

type Undecided = { row_id: string; tie: Tie };

function tieOf(claim: number, offers: Item[][], why: string | undefined): Tie {
  const shown = offers.slice(0, MOST_OFFERS);
  const sets = shown
    .filter((rows) => rows.length > 1)
    .map((rows) => ({
      ids: rows.slice(0, MOST_SHOWN_OF_A_SET).map(({ tag }) => tag),
      rows: rows.length,
      amount: sum(rows.map(({ amount }) => amount)),
      currency: rows[0]?.currency ?? '',
    }));
  const ids = [...new Set(shown.flat().map(({ tag }) => tag))].slice(0, MOST_OFFERS);
  return { claim, ids, why, sets: sets.length ? sets : undefined };
}

/**
 * Each row goes to the best line that wants it, and of equal lines to the oldest; parts of one row go together. Without
 * a reference there is no telling which of two lines is a row's own, so then it goes to neither.
 */
function choose(proposals: Proposal[], rule: RuleAtWork['rule']): { chosen: Proposal[][]; passedOver: Proposal[] } {
  const wanted = groupedBy(
    proposals.flatMap(({ rows }) => rows),
    (row) => row,
  );
  const [taken, passedOver] = [new Map<Item, { together: Proposal[]; left?: Amount }>(), [] as Proposal[]];
  for (const proposal of proposals.sort((one, other) => one.rank - other.rank)) {
    const { rows, isPart, line } = proposal;
    const earlier = rows.map((row) => taken.get(row)).find(Boolean);
    const isContested = rule === 'party' && rows.some((row) => Number(wanted.get(row)?.length) > 1);
    const left = isPart && sum([earlier?.left ?? magnitude(rows[0]?.amount ?? '0'), negate(magnitude(line.amount))]);
    if (isContested || (earlier && !(left && earlier.left && compare(left, '0') >= 0))) passedOver.push(proposal);
    else {
      const together = earlier?.together ?? [];
      together.push(proposal);
      for (const row of rows) taken.set(row, { together, left });
    }
  }
  return { chosen: [...new Set([...taken.values()].map(({ together }) => together))], passedOver };
}

function allocationOf(together: Proposal[]): ClosedSet {
  const { rows = [], isPart, why, isByAccount } = together[0] ?? {};
  const amount = isPart && sum(together.map(({ line }) => line.amount));
  const parts = [...rows.map(({ id }) => ({ id, amount })), ...together.map(({ line }) => ({ id: line.id }))];
  return { parts, why: isPart ? `${why}; a part payment` : why, isGuessed: isByAccount };
}

async function playRound(
  tx: Queryable,
  job: ReconcileJob,
  day: Day,
  atWork: RuleAtWork,
  decide: LineRule,
): Promise<{ undecided: Undecided[]; mayGoOn: boolean }> {
  const { rule, weakness } = atWork;
  const rows = freeRows(job, day, weakness);
  const [proposals, undecided, awaited] = [[] as Proposal[], [] as Undecided[], new Set<Item>()];
  if ((await rowsOf(tx, sql`select from (${rows}) as rows where side = 'theirs' limit 1`)).length === 0)
    return { undecided, mayGoOn: false };
  const ours = await loadOurRows(tx, job, day, rows, rule === 'party' ? await loadLookAlikes(tx, day, weakness) : []);
  for await (const evidence of evidenceOfLines(tx, day, ours, rows)) {
    const { id, amount, date, isMatched, isClaimed } = evidence.line;
    const outcome = isClaimed ? undefined : decide(evidence);
    if (outcome?.is === 'match') {
      const isWorthUndoing =
        !isMatched || (evidence.isSumOf(outcome.rows) && outcome.rows.some((row) => !row.isMatched));
      const isByAccount = rule === 'party' && outcome.rows.some((row) => evidence.payerOf(row) === 'account');
      if (isWorthUndoing)
        proposals.push({
          ...outcome,
          line: { id, amount, date, isMatched },
          why: weigh(evidence, outcome.rows).why,
          isByAccount,
        });
    } else if (outcome && outcome.is !== 'nothing' && !isMatched) {
      const [first] = outcome.offers;
      const why = first && weigh(evidence, first).why + (outcome.is === 'tie' ? '; others fit as well' : '');
      undecided.push({ row_id: id, tie: tieOf(outcome.is === 'tie' ? 2 : 1, outcome.offers, why) });
      for (const row of outcome.offers.flat()) awaited.add(row);
    }
  }

  const { chosen, passedOver } = choose(proposals, rule);
  for (const { line, rows: own, why } of passedOver)
    undecided.push({
      row_id: line.id,
      tie: tieOf(1, rule === 'party' ? [own] : [], `${why}; another line fits as well`),
    });
  const members = chosen.flat().flatMap((proposal) => [proposal.line, ...proposal.rows]);
  await reopenRows(
    tx,
    day,
    members.filter(({ isMatched }) => isMatched).map(({ id }) => id),
    { among: isWeakerThan(weakness) },
  );
  await closeRows(tx, day, chosen.map(allocationOf), { type: 'matched', ...atWork });
  const hasFreed = chosen.flat().some((proposal) => proposal.rows.some((row) => awaited.has(row)));
  return { undecided, mayGoOn: hasFreed || (rule !== 'party' && passedOver.length > 0) };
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
    with undecided as materialized (select * from jsonb_to_recordset(${JSON.stringify(last.undecided)}::jsonb) as given (row_id bigint, tie jsonb)),
    ${notingTies(day, atWork.weakness)} select`);
}
