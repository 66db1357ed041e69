// Counts what the jobs that deploys and hangs act on have lost or doubled. Their right answer is known: each row once.
import { join } from 'node:path';
import { LETTERS } from './daybreak.config.js';
import { linesOf } from './effects.js';
import { ACCOUNTS } from './workload.js';

const range = (count, first) => Array.from({ length: count }, (_, index) => first + index);

/** `doubled` also counts whatever should not be there at all. */
function tally(expected, found) {
  const distinct = new Set(found);
  const lost = expected.filter((one) => !distinct.has(one)).length;
  return { rows: expected.length, lost, doubled: found.length - (expected.length - lost) };
}

const inEachRun = (runs, items) => runs.flatMap((run) => range(items, 1).map((item) => `${run} ${item}`));

/** An account's cells are its id, and for any other column that column's name and the id. */
function exportedLines(folder, run) {
  const [header, ...lines] = linesOf(join(folder, `statements-${run}.csv`));
  const lineOf = (id) => header.split(',').map((column) => (column === 'id' ? id : column + id));
  const ids = new Map(header ? range(ACCOUNTS, 1).map((id) => [lineOf(id).join(), id]) : []);
  return lines.map((line) => `${run} ${ids.get(line) ?? line}`);
}

export async function countRows({ rows, folder, release, hangs }, rounds) {
  const column = async (text, values) => (await rows(text, values)).map((row) => Object.values(row)[0]);
  const items = (work) => column('select item from handled where work = $1', [work]);
  const itemsByRun = (work) => column(`select run || ' ' || item from handled where work = $1`, [work]);
  const statements = range(rounds.statements, 0);
  const everyAccount = inEachRun(statements, ACCOUNTS);
  const counts = {
    fees: tally(await column('select id from orders'), await items('fees')),
    billing: tally(range(ACCOUNTS, 1), await items('billing')),
    'statements, first step': tally(everyAccount, await itemsByRun('charge')),
    'statements, second step': tally(everyAccount, await itemsByRun('list')),
    'statements, exported': tally(
      everyAccount,
      statements.flatMap((run) => exportedLines(folder, run)),
    ),
    letters: tally(inEachRun(range(hangs, 1), LETTERS), await itemsByRun('letters')),
    'hung coupons': tally(
      range(hangs, 1),
      await column('select -id from coupons, generate_series(1, refunds) where id < 0'),
    ),
  };
  // A job that a rollout added owes every order since the first that it handled.
  const owed = `select id from orders where at >= (select min(at) from orders join handled on item = id where work = $1)`;
  for (const job of release.addedJobs) counts[job] = tally(await column(owed, [job]), await items(job));
  return counts;
}
