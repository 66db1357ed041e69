// Loads the example month into private servers, and serves the web app to a preparer and an approver.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { runJob } from 'daybreak-jobs/testing';
import { workbench } from 'daybreak-jobs/ui';
import { startWorker } from 'daybreak-jobs/worker';
import getPort from 'get-port';
import pg from 'pg';
import { importConfig } from '../dist/config/load.js';
import { serversWithDefault } from '../dist/local/servers.js';

const root = fileURLToPath(new URL('../examples/month-end', import.meta.url));
const PEOPLE = [
  { id: 'preparer', name: 'Preparer', roles: ['preparer', 'operator'] },
  { id: 'approver', name: 'Approver', roles: ['approver'] },
];

async function loadMonth(config, databaseUrl) {
  const db = new pg.Client(databaseUrl);
  await db.connect();
  const { rows } = await db.query(`select to_regclass('invoices') is null as "isNew"`);
  if (rows[0].isNew) await db.query(readFileSync(`${root}/seed.sql`, 'utf8'));
  await db.end();
  for (const job of Object.keys(config.jobs))
    await runJob(config, job, { databaseUrl, root, from: '2026-03-02', to: '2026-03-31' });
}

// It makes tables, so it never uses servers of yours.
for (const name of Object.keys(process.env))
  if (/^(DATABASE_URL|NODE_ENV|TEMPORAL_.*)$/.test(name)) delete process.env[name];
process.env.DAYBREAK_LOG_LEVEL ??= 'warn';
const servers = serversWithDefault({ workingFolder: root, tell: console.error });
const [databaseUrl, temporal] = await Promise.all([servers.databaseUrl(), servers.temporal()]);
const temporalUrl = await servers.webUi();
Object.assign(process.env, { DATABASE_URL: databaseUrl, TEMPORAL_ADDRESS: temporal.connectionOptions.address });

console.error('Reconciling March 2026…');
const { default: config } = await importConfig(`${root}/daybreak.config.ts`);
await loadMonth(config, databaseUrl);
const worker = await startWorker(config, { root });

// A browser keeps one person signed in for each address, so each of the two has a port.
const apps = [];
for (const person of PEOPLE) {
  const port = await getPort({ host: '127.0.0.1', port: 8240 + apps.length });
  const app = await workbench(config, { url: `http://127.0.0.1:${port}`, temporalUrl, links: [person] });
  apps.push({ app, server: createServer(app.handle).listen(port, '127.0.0.1') });
  console.log(`${person.name}: ${app.links[0]}`);
}
console.log('\nCtrl-C stops it. To begin again, delete examples/month-end/.daybreak.');

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
// npm passes on a Ctrl-C that the terminal has also sent.
process.on('SIGINT', () => {});
for (const { server } of apps) server.close().closeAllConnections();
await Promise.all([worker.stop(), ...apps.map(({ app }) => app.close())]);
await servers.release();
process.exit();
