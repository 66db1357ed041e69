// The commands with which people decide, close and report.
import { type Command, Option } from 'commander';
import type { Action } from '../../db/schema/decisions.js';
import { type Declaring, wholeNumber } from './declare.js';

export const byName = [
  '--by <name>',
  'a name for the record, marked as unverified and kept beside your login',
] as const;
const waitForRun = ['--wait <duration>', 'how long to wait for a day that is being run (default 10m)'] as const;
const countOn = ['--on <date>', 'the open day on which it counts (default: the newest)'] as const;
const KINDS = 'fee, fx, discount, rounding or write-off';

export function withBreakFilter(command: Command): Command {
  return command
    .option('--row <id>', 'the break that this row is in')
    .option('--kind <kind>', 'only_ours, only_theirs, amount_differs, currency_differs or duplicate')
    .option('--currency <code>', 'in this currency')
    .option('--search <text>', 'with this in the reference, party or text')
    .option('--assignee <name>', 'assigned to this person')
    .option('--older-than <days>', 'in business days', wholeNumber(0))
    .option('--younger-than <days>', 'in business days', wholeNumber(1))
    .option('--amount <amount>', 'with a row of just this amount, without its sign')
    .option('--min <amount>', 'with at least this at stake')
    .option('--max <amount>', 'with at most this at stake')
    .option('--pending', 'also rows that are still in transit');
}

function withPeriod(command: Command): Command {
  return command
    .option('--date <date>', 'one day')
    .option('--month <yyyy-mm>', 'a month')
    .option('--from <date>', 'the first day of a period')
    .option('--to <date>', 'its last');
}

export function declareDecisions({ configured, listing, action }: Declaring): void {
  function decision(name: Action, subject: string, description: string): Command {
    const command = configured(`${name} <job> ${subject}`, description)
      .option('--reason <text>', name === 'note' ? 'the note' : 'why')
      .option(...byName)
      .option(...waitForRun);
    return command.action(
      action(async () => {
        const { decide } = await import('../commands/decide.js');
        return (invocation, job: string) => decide(invocation, name, job, command.args.slice(1), command.opts());
      }),
    );
  }
  const onRows = (name: Action, description: string, subject = '<ids-or-references...>'): Command =>
    decision(name, subject, description)
      .option(...countOn)
      .option('--dry-run', 'show the rows, their count and their sum, and change nothing')
      .option('--expect <selection>', 'refuse any other rows than a dry run showed');
  const inBulk = (name: Action, description: string): Command =>
    withBreakFilter(onRows(name, description, '[ids-or-references...]'))
      .option('--all', 'every open break')
      .option('--yes', 'do not ask first at a terminal');

  inBulk('assign', 'give breaks to a person').option('--to <name>', 'the person');
  inBulk('note', 'leave a note on breaks').option('--attach <file>', 'keep a file with it, as evidence');
  inBulk('write-off', 'close breaks without a counterpart').option('--as <kind>', `book it as ${KINDS}`);
  onRows('match', 'match open rows by hand; what they do not share stays open').option(
    '--as <kind>',
    `book the difference as ${KINDS}`,
  );
  onRows('unmatch', 'undo a match, and keep its rows apart');
  onRows('reopen', 'undo a write-off');
  decision('undo', '<decision>', 'undo one decision, by its number').option(...countOn);
  decision('approve', '<proposal>', "approve another person's proposal, by its number");
  decision('reject', '<proposal>', 'reject a proposal, or take back your own');
  configured('attachment <job> <decision>', 'save the file that is kept with a note')
    .requiredOption('--out <file>', 'a file that does not exist yet')
    .action(action(async () => (await import('../commands/attachment.js')).attachment));
  listing('decisions <job>', 'list who decided what, when and why')
    .option('--waiting', 'only proposals that wait for approval')
    .action(action(async () => (await import('../commands/list.js')).decisions));
}

export function declareClosing({ configured, listing, action }: Declaring): void {
  configured('close <jobs...>', 'check the days up to a date, and lock them')
    .option('--through <date>', 'the last of them')
    .option('--accept <reason>', 'close over gaps, on the record')
    .option('--expect <selection>', 'accept only the gaps that a refusal with this `selection` listed')
    .option('--out <folder>', "also write each job's report there")
    .option('--reason <text>', 'a remark for the record')
    .option(...byName)
    .option(...waitForRun)
    .action(action(async () => (await import('../commands/close.js')).close));
  withPeriod(configured('report [jobs...]', 'write a report on a period (default: the newest day)'))
    .option('--as-of <date>', 'list its breaks as they stood on this day')
    .option('--out <file>', 'ending in .html (the default), .csv or .xlsx; for several jobs, a folder')
    .action(action(async () => (await import('../commands/report.js')).report));
  withPeriod(configured('journal <job>', 'print balanced entries for the ledger'))
    .addOption(new Option('--format <name>', 'of the entries').choices(['csv', 'hledger']).default('csv'))
    .option('--new', 'only entries that were never printed before')
    .action(action(async () => (await import('../commands/journal.js')).journal));
  listing('overcharges <job>', 'list the fees that are above their contract')
    .option('--date <date>', 'found on one day')
    .action(action(async () => (await import('../commands/list.js')).overcharges));
}
