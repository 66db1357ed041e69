import type { Command } from 'commander';
import { byName, declareClosing, declareDecisions, withBreakFilter } from './books.js';
import { type Declaring, failOnBreaks, noMigrate } from './declare.js';

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function withReadFlags(command: Command): Command {
  return command
    .option(
      '--column <role=name>',
      'map a column, by name or position from 1: reference, amount, debit, credit, direction, currency, date, text, …',
      collect,
    )
    .option('--format <name>', 'refuse a file of any other format, such as camt053, adyen or csv', collect)
    .option('--currency <code>', 'for lines that name none', collect)
    .option('--account <number>', 'read only this account of the file', collect)
    .option('--sheet <name>', 'of a workbook', collect)
    .option('--check-balances <false>', 'reconcile a file whose balances are known to be wrong', collect)
    .option('--decimal <mark>', '. or ,', collect)
    .option('--date-format <order>', 'DMY, MDY or YMD', collect)
    .option('--separator <character>', 'such as ; or tab', collect)
    .option('--encoding <name>', 'such as windows-1250 or shift_jis', collect)
    .option('--debit-sign <plus|minus>', 'how ordinary money out is written in a column of debits', collect)
    .option('--credit-sign <plus|minus>', 'how ordinary money in is written', collect)
    .option('--balance-sign <plus|minus>', 'minus where the balance is what is owed', collect)
    .option('--fee-effect <subtract|add|none>', 'what the fee, as written, does to the amount', collect)
    .option('--direction <debit|credit=word>', "the file's own word for a direction", collect)
    .option('--status <booked|notBooked=word>', "the file's own word for a status", collect)
    .option('--label <balance|total=words>', "the file's own label of a row that is no payment", collect)
    .option(
      '--unlabelled-totals <true|false>',
      "whether a row without the others' date or reference is a total",
      collect,
    )
    .option('--balance-on-every-row <true|false>', 'whether a row without a running balance is left out', collect)
    .option('--table-number <n>', 'of a file that has several tables', collect)
    .option('--reject-limit <lines>', 'unreadable lines allowed in a file (default 100)', collect);
}

export function declareReconciliationCommands(declaring: Declaring): void {
  const { command, configured, listing, action } = declaring;
  withReadFlags(command('reconcile <ours> <theirs>', 'reconcile two whole files, with no config'))
    .option(...failOnBreaks)
    .option(...noMigrate)
    .addHelpText('after', '\nPut ours: or theirs: before a value to apply it to one file, as in --decimal theirs:,')
    .action(action(async () => (await import('../commands/reconcile.js')).reconcile));
  withReadFlags(command('inspect <file>', 'show how a statement is read; needs no server'))
    .option('--job <job[:source]>', "start from the settings of a job's `theirs`, or of the source with that name")
    .action(action(async () => (await import('../commands/inspect.js')).inspect));
  listing('matches <job>', 'list every current match')
    .option('--date <date>', 'made on one day')
    .action(action(async () => (await import('../commands/list.js')).matches));
  withBreakFilter(listing('breaks <job>', 'list every open break'))
    .option('--date <date>', 'as at the end of one day')
    .action(action(async () => (await import('../commands/list.js')).breaks));
  listing('counterparts <job> <id-or-reference>', 'list the open rows most like a break').action(
    action(async () => (await import('../commands/list.js')).counterparts),
  );
  listing('payers <job>', 'list the accounts that matches have tied to customers').action(
    action(async () => (await import('../commands/list.js')).payers),
  );
  declareDecisions(declaring);
  configured('unpublish <job>', 'remove a day that was published before it had begun')
    .requiredOption('--date <date>', 'the day')
    .option('--reopen', 'also take back a close through a date that is still to come')
    .option('--reason <text>', 'why')
    .option(...byName)
    .action(action(async () => (await import('../commands/unpublish.js')).unpublish));
  listing('deliveries <job>', 'list every file that was taken, and what became of it').action(
    action(async () => (await import('../commands/list.js')).deliveries),
  );
  listing('coverage <job>', "show each account's statements, day by day")
    .option('--month <yyyy-mm>', 'default: that of the newest day')
    .action(action(async () => (await import('../commands/list.js')).coverage));
  configured('upload <job> <file>', 'hand in a statement that no inbox has')
    .option('--source <name>', 'if the job has several')
    .option('--date <date>', "its day, if the source's files hold {date}")
    .option('--replaces <id>', 'a delivery that it corrects, which is withdrawn', collect)
    .option('--dry-run', 'show how it is read, and keep nothing')
    .action(action(async () => (await import('../commands/deliveries.js')).upload));
  configured('original <job> <delivery>', "save a delivery's bytes, just as they came")
    .requiredOption('--out <file>', 'a file that does not exist yet')
    .action(action(async () => (await import('../commands/deliveries.js')).original));
  configured('withdraw <job> <delivery>', 'take a wrong delivery out, by its id or name')
    .requiredOption('--reason <text>', 'why')
    .option(...byName)
    .action(action(async () => (await import('../commands/deliveries.js')).withdraw));
  configured('excuse <job> <account-or-source>', 'record that no statement is owed for some days, or from a day on')
    .requiredOption('--from <date>', 'the first of them')
    .option('--to <date>', 'the last (default: the account has ended)')
    .requiredOption('--reason <text>', 'why')
    .option(...byName)
    .action(action(async () => (await import('../commands/excuse.js')).excuse));
  listing('search <job> <text>', 'find payments, open or settled, by reference, amount, name or words').action(
    action(async () => (await import('../commands/list.js')).search),
  );
  configured('overview <job>', 'show the verdict on the open period, and the money at stake by age').action(
    action(async () => (await import('../commands/overview.js')).overview),
  );
  configured('trace <reference>', "tell a payment's story").action(
    action(async () => (await import('../commands/trace.js')).trace),
  );
  declareClosing(declaring);
}
