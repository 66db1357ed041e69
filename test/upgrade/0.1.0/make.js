// node test/upgrade/0.1.0/make.js FOLDER, where FOLDER is a built checkout of release 0.1.0 (commit ea7baeb).
// Writes dump.sql and printed.json by that release's own commands, on private servers. They are the record of what
// users have, so never make them again to suit a migration; give a later release a folder of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath, pathToFileURL } from 'node:url';
import pRetry from 'p-retry';
import pg from 'pg';

const HERE = dirname(fileURLToPath(import.meta.url));
const VIEWS = [
  'report_days v order by job, date',
  'report_movements v order by job, date, side, currency, movement, rule collate "C", amount',
  'report_open_rows v order by job, as_of, id collate "C"',
  'report_decisions v order by id',
];
const LISTINGS = [
  'breaks settlement --pending',
  'breaks settlement --date 2026-03-03',
  'matches settlement',
  'decisions settlement',
  'report settlement --from 2026-03-02 --to 2026-03-03',
  'report settlement --from 2026-03-02 --to 2026-03-06',
  ...['interest', 'mail', 'coupons', 'settlement'].map((job) => `set-aside ${job}`),
  'runs --limit 100',
];

const build = resolve(process.argv[2]);
const fromBuild = (path) => import(pathToFileURL(join(build, 'dist', path)));
const folder = mkdtempSync(join(tmpdir(), 'daybreak-fixture-'));
for (const name of ['daybreak.config.js', 'inputs']) cpSync(join(HERE, name), join(folder, name), { recursive: true });
symlinkSync(join(build, 'node_modules'), join(folder, 'node_modules'));

for (const name of Object.keys(process.env)) if (/^(DATABASE_URL|TEMPORAL_.*)$/.test(name)) delete process.env[name];
const servers = (await fromBuild('local/servers.js')).serversWithDefault({ workingFolder: folder, tell() {} });
const [DATABASE_URL, temporal] = await Promise.all([servers.databaseUrl(), servers.temporal()]);
const db = new pg.Client(DATABASE_URL);
await db.connect();

function start(line, TROUBLE = '') {
  console.error(`daybreak ${line}`);
  const env = { ...process.env, DATABASE_URL, TEMPORAL_ADDRESS: temporal.connectionOptions.address, TROUBLE };
  const child = spawn(process.execPath, [join(build, 'dist/cli/main.js'), ...line.split(' ')], { cwd: folder, env });
  return { child, ended: Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]) };
}

/** Runs a command, which must end with this exit code or signal, and returns what it printed. */
async function daybreak(line, ending = 0, trouble) {
  const [[code, signal], stdout, stderr] = await start(line, trouble).ended;
  if ((signal ?? code) !== ending) throw new Error(`daybreak ${line} ended with ${signal ?? code}: ${stderr}`);
  return stdout;
}

async function untilTrue(condition) {
  const check = async () => {
    if (!(await db.query(`select ${condition} as holds`)).rows[0].holds) throw new Error(`Not yet: ${condition}`);
  };
  await pRetry(check, { retries: 600, factor: 1, minTimeout: 200 });
}

async function runSchedules() {
  await daybreak('run fees --date 2026-03-03');
  await daybreak('run fees --date 2026-03-04', 47, 'fail:fees:18');
  await daybreak('pause fees');
  // As if a worker had first seen the monthly job three months ago, so that the schedule itself runs those slots.
  await db.query(`insert into daybreak.jobs (app, name, kind, scheduled_since)
    values ('shop', 'billing', 'batch', date_trunc('month', now()) - interval '75 days')`);
  const worker = start('worker', 'reject:coupons:2');
  await untilTrue(`exists (select from daybreak.set_aside)`);
  const address = `--address=${temporal.connectionOptions.address}`;
  execFileSync(await programPath('temporal'), ['schedule', 'trigger', '--schedule-id=shop/billing', address]);
  await untilTrue(`(select last_slot > now() - interval '1 month' from daybreak.jobs where name = 'billing')`);
  worker.child.kill('SIGTERM');
  await worker.ended;
}

async function reconcileAndDecide() {
  const decide = (line) => daybreak(`${line} --by anna`);
  await daybreak('run settlement --from 2026-03-02 --to 2026-03-03');
  await decide('match settlement SHORT-1 --reason Charges');
  await decide('write-off settlement FEE-1 FEE-2 --reason Fees');
  await decide('unmatch settlement APART-1 --reason Namesake');
  await decide('assign settlement LATE-1 --to ben');
  await decide('note settlement LATE-1 --reason Chased');
  await decide('close settlement --through 2026-03-03');

  const corrected = join(folder, 'inputs/settlement-2026-03-04.csv');
  const right = readFileSync(corrected, 'utf8');
  writeFileSync(corrected, right.replace('14.00', '41.00'));
  await daybreak('run settlement --from 2026-03-04 --to 2026-03-05', 3);
  await decide('reopen settlement FEE-2 --reason Disputed');
  writeFileSync(corrected, right);
  await db.query(`update payments set amount = 16.50 where reference = 'EDITED-1'`);
  await daybreak('run settlement --date 2026-03-06', 3);

  // A day that has read both its sides, and fails before it matches them.
  await db.query(`create function stop() returns trigger language plpgsql as $$ begin raise 'The disk is full'; end $$;
    create trigger stop before update on daybreak.checkpoints for each row when (new.step = 'match') execute function stop()`);
  await daybreak('run bank --date 2026-03-02', 1);
  await db.query('drop function stop cascade');
}

async function runByHand() {
  await daybreak('run bonus --date 2026-03-01');
  await daybreak('run bonus --date 2026-03-02', 47, 'fail:bonus:14');
  await daybreak('run bonus --id spring');
  await daybreak('run bonus --id summer', 47, 'fail:bonus:6');
  await daybreak('run interest --id set-aside', 3, 'reject:interest:5 reject:interest:17');
  await daybreak('run interest --id retried', 3, 'reject:interest:5 reject:interest:17');
  await daybreak('retry interest --id retried', 3, 'reject:interest:17');
  await daybreak('run mail --id bounced', 3, 'reject:effect:7');
  await daybreak('run roster --id half-staged', 47, 'fail:roster:22');
  await daybreak('run signUps --id march', 47, 'fail:signUps:10');
  await daybreak('run backup --id first');
  await daybreak('run backup --id second', 47, 'fail:backup:1');
  await daybreak('run monthEnd --date 2026-02-28', 47, 'fail:remind:10');
  await daybreak('run points --id killed', 'SIGKILL', 'die:points:14');
  await daybreak('run mail --id queued', 'SIGKILL', 'die:effect:10');
  await db.query(`insert into coupons values (5, 'active', '2026-03-02Z')`);
  await daybreak('run coupons', 'SIGKILL', 'reject:coupons:2 die:effect:5');
}

async function programPath(server, program = server) {
  const programs = (await fromBuild('local/programs.js')).findPrograms(server);
  return join(dirname(realpathSync(join(programs, server))), program);
}

/** Without psql's commands, and without the settings that only some versions of PostgreSQL have. */
async function dump() {
  const flags = ['--no-owner', '--no-privileges', '--rows-per-insert=1000', DATABASE_URL];
  return execFileSync(await programPath('postgres', 'pg_dump'), flags, { env: { PGTZ: 'UTC' }, encoding: 'utf8' })
    .replace(/^(--|\\|SET (?!check_function_bodies)|SELECT pg_catalog\.set_config).*\n/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function save(name, content) {
  const leak = [folder, build, hostname(), '127.0.0.1'].find((local) => content.includes(local));
  if (leak) throw new Error(`${name} would hold ${leak}`);
  writeFileSync(join(HERE, name), `${content}\n`);
}

try {
  await db.query(readFileSync(join(HERE, 'tables.sql'), 'utf8'));
  await runSchedules();
  await reconcileAndDecide();
  await runByHand();

  const printed = { commands: {}, views: {} };
  for (const line of LISTINGS)
    printed.commands[line] = JSON.parse((await daybreak(`${line} --json`)).replaceAll(`${folder}/`, ''));
  await db.query(`set timezone = 'UTC'`);
  for (const view of VIEWS)
    printed.views[view] = (await db.query(`select to_jsonb(v) from daybreak.${view}`)).rows.map((row) => row.to_jsonb);
  save('printed.json', JSON.stringify(printed, null, 1));
  save('dump.sql', await dump());
} finally {
  await db.end();
  await servers.release();
  rmSync(folder, { recursive: true });
}
