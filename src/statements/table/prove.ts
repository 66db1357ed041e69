// Lets a table's own figures choose among the ways to read it: each way is tried on the sample, and checked as a whole file is.
import { Refusal } from '../../base/errors.js';
import { formatAmount } from '../../money/amount.js';
import type { ReadOptions } from '../options.js';
import { contentOfCell } from './cells.js';
import { type Choice, Choices, withChoice } from './choices.js';
import { moneyColumns } from './columns.js';
import { labelIn } from './labels.js';
import { currencyReader, LayoutRows } from './layout-rows.js';
import type { Layout } from './layout.js';
import type { Sheet } from './sheet.js';
import { type DecimalMark, readAmount } from './spelled-amounts.js';
import { type DateConvention, decimalConvention } from './spelling.js';
import { TableReader } from './table-reader.js';
import { combined } from './verdict.js';

/** These bound the time that a proof takes, to about a second. */
const MOST_WAYS = 3000;
const MOST_ROWS_TRIED = 100_000;
/** ISO's code for no currency, which lets a file that names none be tried. */
const ANY_CURRENCY = 'XXX';

/** An answer to each question, by the question's name. */
type Way = Record<string, Choice>;

interface Trial {
  way: Way;
  held: number;
  broken: number;
  /** The first lines at which the figures break. */
  brokenAt: number[];
  balancesHeld: number;
  rejected: number;
  /** The same for two ways that give the same money. */
  outcome: string;
}

export interface Proof {
  layout: Layout;
  /** The questions that had several answers, of which the figures left one. */
  settled: string[];
}

function withWay(proposed: Layout, way: Way): Layout {
  return Object.values(way).reduce(withChoice, proposed);
}

function likelierMark({ sample }: Sheet): DecimalMark {
  const cells = sample
    .slice(0, 100)
    .flatMap((record) => record.cells.map(contentOfCell))
    .filter((cell) => /\d[.,]\d/.test(cell));
  const count = (mark: DecimalMark): number => cells.filter((cell) => readAmount(cell, mark)).length;
  return count(',') > count('.') ? ',' : '.';
}

/** Every combination of answers, unless there are too many. A question that has only one answer is no question. */
function waysToRead(choices: Choices, proposed: Layout): { ways: Way[]; questions: Set<string> } {
  const money = choices.money();
  const questions = new Set(money.length > 1 || moneyColumns(proposed.columns).length === 0 ? ['money'] : []);
  let all: Way[] = [];
  for (const chosen of money) {
    let ways: Way[] = [{ money: chosen }];
    for (const [question, answers] of Object.entries(choices.questionsOf(withChoice(proposed, chosen)))) {
      if (answers.length > 1) questions.add(question);
      ways = ways.flatMap((way) => answers.map((answer) => ({ ...way, [question]: answer })));
      if (all.length + ways.length > MOST_WAYS) return { ways: [], questions };
    }
    all = all.concat(ways);
  }
  return { ways: all, questions };
}

/** The trials under which the most figures hold, if more of them hold than break. */
function bestOf(trials: Trial[]): Trial[] {
  const score = ({ held, broken }: Trial): number => held - broken;
  const usual = trials.filter(({ way }) => !Object.values(way).some(({ isLastResort }) => isLastResort));
  const pool = usual.some(({ held, broken }) => held > 0 && broken === 0) ? usual : trials;
  const most = Math.max(1, ...pool.map(score));
  const best = pool.filter((trial) => score(trial) === most);
  return best.some((trial) => usual.includes(trial)) ? best.filter((trial) => usual.includes(trial)) : best;
}

/** Whether another answer to one question mends a line that the best one breaks. To choose between the two would be a vote. */
function isContested(best: Trial, question: string, trials: Trial[]): boolean {
  const differsIn = ({ way }: Trial): string =>
    Object.keys(way)
      .filter((key) => JSON.stringify(way[key]) !== JSON.stringify(best.way[key]))
      .join();
  const mends = ({ broken, brokenAt }: Trial): boolean =>
    best.brokenAt.some(
      (line) => !brokenAt.includes(line) && (broken === brokenAt.length || line < Math.max(...brokenAt)),
    );
  return (
    best.broken > 0 &&
    question !== 'balance' &&
    trials.some(
      (other) => other.held > 0 && !other.way[question]?.isLastResort && mends(other) && differsIn(other) === question,
    )
  );
}

export function prove(sheet: Sheet, proposed: Layout, options: ReadOptions, dates: DateConvention): Proof {
  const unproved = { layout: proposed, settled: [] };
  const mark = options.decimal ?? likelierMark(sheet);
  const choices = new Choices(sheet, proposed, options, mark);
  const hasSummaries =
    options.labels !== undefined ||
    [...sheet.above, ...sheet.sample].some(({ cells }) => cells.some((cell) => labelIn(contentOfCell(cell))));
  if (!choices.hasEvidenceInColumns && !hasSummaries) return unproved;
  const { ways, questions } = waysToRead(choices, proposed);
  const records = sheet.sample.slice(0, Math.ceil(MOST_ROWS_TRIED / ways.length));
  const spelling = { dates, decimal: decimalConvention(sheet, [], mark, () => undefined) };
  const currency = { given: options.currency ?? ANY_CURRENCY, isColumnGiven: Boolean(options.columns.currency) };

  function tryOut(way: Way): Trial[] {
    const layout = withWay(proposed, way);
    const roles = Object.values({ ...layout.columns, net: undefined, tax: undefined, payerAmount: undefined });
    if (
      [layout.columns.balance, layout.columns.fee].some(
        (at) => at !== undefined && roles.indexOf(at) !== roles.lastIndexOf(at),
      )
    )
      return [];
    const rows = new LayoutRows({ sheet, layout, spelling, currencyIn: currencyReader(sheet, layout, currency) });
    const reader = new TableReader(sheet, rows, options, (cell) => readAmount(cell, mark));
    try {
      const first = reader.read(records);
      const { batch, evidence } = reader.end(sheet.sampleIsWhole && records.length === sheet.sample.length);
      const { held, broken, faults } = combined(Object.values(evidence));
      const moved = [...first.lines, ...batch.lines].map(
        ({ line, amount, details }) => `${line}:${formatAmount(details?.net ?? amount, ANY_CURRENCY)}`,
      );
      const balancesHeld = evidence.runningBalance.held + evidence.statedBalances.held;
      return [
        {
          way,
          held,
          broken,
          brokenAt: faults.map(({ line }) => line),
          balancesHeld,
          rejected: first.rejected.length + batch.rejected.length,
          outcome: moved.join(),
        },
      ];
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  }

  // With no name to go by, only a balance that holds throughout, and leaves no row out, says where the money is.
  const isNamed = moneyColumns(proposed.columns).length > 0;
  const isConvincing = ({ balancesHeld, broken, rejected }: Trial): boolean =>
    balancesHeld >= 2 && broken + rejected === 0;
  const trials = ways.flatMap(tryOut);
  const best = bestOf(trials.filter((trial) => isNamed || isConvincing(trial)));
  const [first] = best;
  if (!first) return unproved;
  const giveTheSame = best.every(({ outcome }) => outcome === first.outcome);
  if (!isNamed && !giveTheSame) return unproved;
  const agreed = Object.entries(first.way).filter(([question, choice]) => {
    // Each of two columns of money has its own total, so only balances choose between them.
    if (question === 'money' && proposed.rivals.length > 0 && first.balancesHeld === 0) return false;
    if (isContested(first, question, trials)) return false;
    return giveTheSame || best.every(({ way }) => JSON.stringify(way[question]) === JSON.stringify(choice));
  });
  const settled = agreed.flatMap(([question, choice]) =>
    questions.has(question) && Object.keys(choice).length ? [question] : [],
  );
  return { layout: withWay(proposed, Object.fromEntries(agreed)), settled };
}
