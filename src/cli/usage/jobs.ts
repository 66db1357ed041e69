import { InvalidArgumentError } from 'commander';
import { type Declaring, failOnBreaks, noMigrate, wholeNumber } from './declare.js';

function addParam(pair: string, params: Record<string, string> = {}): Record<string, string> {
  const [name, value] = pair.split(/=(.*)/s);
  if (!name || value === undefined) throw new InvalidArgumentError('It must be such as merchant=7');
  if (name in params)
    throw new InvalidArgumentError(`Give ${name} once, and a list as JSON, such as ${name}='["a","b"]'`);
  return { ...params, [name]: value };
}

const param = ['--param <name=value>', "one of the job's `params`; repeat it for more", addParam] as const;

export function declareJobCommands({ program, command, configured, listing, action }: Declaring): void {
  configured('run <job>', 'run a job to its end, with a worker of its own')
    .option('--date <date>', 'the business date or slot (default: whatever is due, up to yesterday or the latest slot)')
    .option('--id <key>', 'name the run of a batch or task; the same id is the same run')
    .option(...param)
    .option(
      '--dry-run',
      'show what a batch would write, or which matches the rules would gain and lose, and change nothing',
    )
    .option('--from <date>', 'the first day or slot of a range')
    .option('--to <date>', 'its last')
    .option('--again', 'make a new revision even if nothing seems to have changed')
    .option(...failOnBreaks)
    .option(...noMigrate)
    .action(action(async () => (await import('../commands/run.js')).run));
  configured('retry <job>', 'try again the items that a batch has set aside')
    .option('--id <key>', 'of one run')
    .option('--date <date>', "of one slot's run")
    .option(...param)
    .option('--forget-missing', 'give up on items whose rows are no longer found')
    .option(...noMigrate)
    .action(action(async () => (await import('../commands/run.js')).retry));
  configured('schedule <job>', 'show when a job will run; needs no server')
    .option('--from <instant>', 'instead of now')
    .option('--count <number>', 'how many times (default 5)', wholeNumber(1))
    .action(action(async () => (await import('../commands/schedule.js')).schedule));
  configured('runs [job]', 'list the newest runs, with where their time went')
    .option('--limit <number>', 'how many (default 20)', wholeNumber(1))
    .action(action(async () => (await import('../commands/runs.js')).runs));
  configured('pause <job>', "stop a job's schedule").action(
    action(async () => (await import('../commands/operate.js')).pause),
  );
  configured('resume <job>', 'start it again').action(
    action(async () => (await import('../commands/operate.js')).resume),
  );
  configured('cancel <job>', 'stop the run that is under way')
    .option('--id <key>', 'instead, give up on this unfinished run')
    .action(action(async () => (await import('../commands/operate.js')).cancel));
  configured('rename <old> <new>', "give a job's records to its new name").action(
    action(async () => (await import('../commands/left-jobs.js')).rename),
  );
  configured('retire <job>', 'give up what a job left open when it left the config').action(
    action(async () => (await import('../commands/left-jobs.js')).retire),
  );
  command('init', 'write a first daybreak.config.ts').action(
    action(async () => (await import('../commands/init.js')).init),
  );
  configured('doctor', 'check servers, permissions, tables, folders, clocks and memory').action(
    action(async () => (await import('../commands/doctor.js')).doctor),
  );
  configured('worker', 'run jobs until stopped, and keep their schedules in line with the config')
    .option('--port <number>', 'serve /metrics, /healthz and /readyz', wholeNumber(0, 65_535))
    .option('--host <address>', 'where to serve them (default: loopback only)')
    .option(...noMigrate)
    .action(action(async () => (await import('../commands/worker.js')).worker));
  configured('ui', 'serve the web app')
    .option('--port <number>', 'default 8240; 0 takes any that is free', wholeNumber(0, 65_535))
    .option('--host <address>', 'default: loopback. Any other needs `ui` in the config')
    .option(...noMigrate)
    .action(action(async () => (await import('../commands/ui.js')).ui));
  configured('dev', "local servers, a worker, the web app and Temporal's Web UI in one")
    .option(...noMigrate)
    .action(action(async () => (await import('../commands/dev.js')).dev));
  configured('status', 'show how each job stands')
    .option('--check', 'exit 1 if a job is failing or overdue')
    .action(action(async () => (await import('../commands/status.js')).status));
  listing('set-aside <job>', 'list the lines and items that are set aside')
    .option('--id <key>', 'of one run')
    .option('--date <date>', 'of one day or slot')
    .action(action(async () => (await import('../commands/list.js')).setAside));
  configured('migrate', 'bring the daybreak schema up to date')
    .option('--print', 'print the SQL instead of running it')
    .action(action(async () => (await import('../commands/migrate.js')).migrate));
  program
    .command('exec <command...>')
    .description("run a program such as psql or temporal with the servers' variables set")
    .option('--config <file>', 'instead of daybreak.config.ts')
    .passThroughOptions()
    .action(action(async () => (await import('../commands/exec.js')).exec));
}
