import { createRequire } from 'node:module';
import { Command, InvalidArgumentError } from 'commander';
import type { Outcome } from './exit-codes.js';
import type { Invocation } from './invocation.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0');
  return Number(value);
}

function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('It must be a port number');
  return Number(value);
}

function withReadFlags(command: Command): Command {
  return command
    .option(
      '--column <role=name>',
      'map a column: reference, amount, debit, credit, direction, currency, date, text',
      collect,
    )
    .option('--currency <code>', 'for lines that name none', collect)
    .option('--decimal <mark>', '. or ,', collect)
    .option('--date-format <order>', 'DMY, MDY or YMD', collect)
    .option('--separator <character>', 'such as ; or tab', collect)
    .option('--encoding <name>', 'such as windows-1250', collect)
    .option('--reject-limit <lines>', 'unreadable lines allowed in a file (default 100)', collect);
}

/** Declares the commands. Each is loaded only when it runs, so `inspect` and `--help` do not pay for the worker. */
export function createProgram(invocation: Invocation, finish: (outcome: Outcome) => void): Command {
  const program = new Command('daybreak')
    .description('Reconciles payments and runs time-driven jobs on Temporal and PostgreSQL.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });

  const command = (usage: string, description: string): Command =>
    program.command(usage).description(description).option('--json', 'print one JSON document');
  const configured = (usage: string, description: string): Command =>
    command(usage, description).option('--config <file>', 'instead of daybreak.config.ts');
  const listing = (usage: string, description: string): Command =>
    configured(usage, description).option('--csv', 'print CSV').option('--date <date>', 'of one business day');
  const noMigrate = ['--no-migrate', 'do not migrate the daybreak schema first'] as const;
  const failOnBreaks = ['--fail-on-breaks', 'exit 4 if breaks are open'] as const;

  /** Commander passes the arguments, then the options, then itself. */
  function action<Parameters extends unknown[]>(
    load: () => Promise<(invocation: Invocation, ...given: Parameters) => Promise<Outcome>>,
  ) {
    return async (...given: Parameters): Promise<void> => finish(await (await load())(invocation, ...given));
  }

  withReadFlags(command('reconcile <ours> <theirs>', 'reconcile two whole files, with no config'))
    .option(...failOnBreaks)
    .option(...noMigrate)
    .addHelpText('after', '\nPut ours: or theirs: before a value to apply it to one file, as in --decimal theirs:,')
    .action(action(async () => (await import('./commands/reconcile.js')).reconcile));
  withReadFlags(command('inspect <file>', 'show how a statement is read; needs no server')).action(
    action(async () => (await import('./commands/inspect.js')).inspect),
  );
  configured('run <job>', 'run a job to its end, with a worker of its own')
    .option('--date <date>', "the business date or slot (default: yesterday, or the schedule's latest slot)")
    .option('--id <key>', 'name the run of a batch or task; the same id is the same run')
    .option('--dry-run', 'show what a batch would write and set aside, and roll it back')
    .option('--from <date>', 'the first day or slot of a range')
    .option('--to <date>', 'its last')
    .option('--again', 'make a new revision even if nothing seems to have changed')
    .option(...failOnBreaks)
    .option(...noMigrate)
    .action(action(async () => (await import('./commands/run.js')).run));
  configured('retry <job>', 'try again the items that a batch has set aside')
    .option('--id <key>', 'of one run')
    .option('--date <date>', "of one slot's run")
    .option('--forget-missing', 'give up on items whose rows are no longer found')
    .option(...noMigrate)
    .action(action(async () => (await import('./commands/run.js')).retry));
  configured('schedule <job>', 'show when a job will run; needs no server')
    .option('--from <instant>', 'instead of now')
    .option('--count <number>', 'how many times (default 5)', positiveInteger)
    .action(action(async () => (await import('./commands/schedule.js')).schedule));
  configured('runs [job]', 'list the newest runs, with where their time went')
    .option('--limit <number>', 'how many (default 20)', positiveInteger)
    .action(action(async () => (await import('./commands/runs.js')).runs));
  configured('pause <job>', "stop a job's schedule").action(
    action(async () => (await import('./commands/operate.js')).pause),
  );
  configured('resume <job>', 'start it again').action(
    action(async () => (await import('./commands/operate.js')).resume),
  );
  configured('cancel <job>', 'stop the run that is under way')
    .option('--id <key>', 'instead, give up on this unfinished run')
    .action(action(async () => (await import('./commands/operate.js')).cancel));
  command('init', 'write a first daybreak.config.ts').action(
    action(async () => (await import('./commands/init.js')).init),
  );
  configured('doctor', 'check servers, permissions, tables, folders, clocks and memory').action(
    action(async () => (await import('./commands/doctor.js')).doctor),
  );
  configured('worker', 'run jobs until stopped, and keep their schedules in line with the config')
    .option('--port <number>', 'serve /metrics, /healthz and /readyz', portNumber)
    .option('--host <address>', 'where to serve them (default: loopback only)')
    .option(...noMigrate)
    .action(action(async () => (await import('./commands/worker.js')).worker));
  configured('dev', 'local servers, a worker and the Temporal Web UI in one')
    .option(...noMigrate)
    .action(action(async () => (await import('./commands/dev.js')).dev));
  configured('status', 'show how each job stands')
    .option('--check', 'exit 1 if a job is failing or overdue')
    .action(action(async () => (await import('./commands/status.js')).status));
  listing('matches <job>', 'list every current match').action(
    action(async () => (await import('./commands/list.js')).matches),
  );
  listing('breaks <job>', 'list every open break')
    .option('--pending', 'also list rows that are still in transit')
    .action(action(async () => (await import('./commands/list.js')).breaks));
  listing('set-aside <job>', 'list the lines and items that are set aside')
    .option('--id <key>', 'of one run')
    .action(action(async () => (await import('./commands/list.js')).setAside));
  command('migrate', 'bring the daybreak schema up to date')
    .option('--print', 'print the SQL instead of running it')
    .action(action(async () => (await import('./commands/migrate.js')).migrate));
  program
    .command('exec <command...>')
    .description("run a program such as psql or temporal with the servers' variables set")
    .passThroughOptions()
    .action(action(async () => (await import('./commands/exec.js')).exec));
  return program;
}
