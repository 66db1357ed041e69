// The example month, from files to a signed close and a journal. The figures are worked out on paper from its inputs.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from 'daybreak-jobs/testing';
import { describe, expect, test } from 'vitest';
import which from 'which';
import config from '../../examples/month-end/daybreak.config.js';
import { all, clientOf } from '../support/books.js';
import { createProject, ROOT, setUpOnce } from '../support/project.js';

const JOBS = ['cards', 'payouts', 'invoices'];
const hledger = which.sync('hledger', { nothrow: true });

async function closeTheMonth() {
  const project = await createProject();
  cpSync(join(ROOT, 'examples/month-end'), project.folder, { recursive: true });
  await project.sql(readFileSync(join(project.folder, 'seed.sql'), 'utf8'));
  const where = { databaseUrl: project.url, root: project.folder };
  for (const job of JOBS) await runJob(config, job, { ...where, from: '2026-03-02', to: '2026-03-31' });
  const client = await clientOf(project, config);
  const controller = client.actingAs({ id: 'controller' });

  await project.json('write-off cards pi_3 --reason Chargeback');
  await project.json('match invoices INV-1002 --reason Instalment');
  await project.json('match invoices INV-1004 --as fee --reason Charges');
  await project.json('write-off invoices CHARGES --as fee --reason Monthly');
  const proposal = await project.json('write-off invoices INV-1005 --reason Insolvent');
  const early = await project.run(`close ${JOBS.join(' ')} --through 2026-03-31 --json`);
  expect([early.code, early.json.gaps]).toMatchObject([2, [{ job: 'invoices', kind: 'not-approved' }]]);
  await controller.decide('invoices', 'approve', { decision: proposal.id });

  const closes = await project.json(`close ${JOBS.join(' ')} --through 2026-03-31 --out reports`);
  expect(closes.map(({ state, report }) => [state, report.isClosed])).toEqual(JOBS.map(() => ['proposed', false]));
  expect((await project.run(`approve cards ${closes[0].id}`)).stderr).toContain('another person must approve');
  for (const { job, id } of closes) await controller.decide(job, 'approve', { decision: id });
  return { project, client };
}

describe('the example month, closed by two people', () => {
  let project, client, cards, payouts, invoices;

  setUpOnce(async () => {
    ({ project, client } = await closeTheMonth());
  });

  setUpOnce(async () => {
    [cards, payouts, invoices] = await project.json(`report ${JOBS.join(' ')} --month 2026-03 --out reports`);
  });

  test('the report of the cards has their fees, overcharges and differences', () => {
    expect(cards).toMatchObject({
      state: 'reconciled',
      isClosed: true,
      inTransit: [{ currency: 'EUR', ours: '30.00' }],
      fees: [
        { source: 'stripe', kind: 'charge', amount: '16.11' },
        { source: 'stripe', kind: 'dispute', amount: '15.00' },
      ],
      overcharges: [{ reference: 'pi_3', fee: '2.45', agreed: '1.45', over: '1.00' }],
      differences: [
        { currency: 'EUR', kind: 'conversion', amount: '137.50' },
        { currency: 'EUR', kind: 'write-off', amount: '-80.00' },
        { currency: 'USD', kind: 'conversion', amount: '-150.00' },
      ],
    });
  });

  test('the payouts are proved against the bank', () => {
    expect(payouts).toMatchObject({
      state: 'reconciled',
      proof: [{ books: '2726.39', openOurs: '58.85', adjustments: '0.00', statement: '2667.54', unexplained: '0.00' }],
    });
  });

  test('the invoices are proved for each account, with their open breaks', () => {
    expect(invoices).toMatchObject({
      verdict: '2 open breaks',
      complete: true,
      inBreaks: [{ count: 2, atStake: '620.00' }],
      inTransit: [{ count: 1, ours: '250.00' }],
      proof: [
        {
          ...{ books: '11160.00', openOurs: '870.00', openTheirs: '0.00', adjustments: '-702.00' },
          ...{ statement: '9588.00', unexplained: '0.00' },
          accounts: [
            { opening: '5000.00', lines: '2868.00', statement: '7868.00', unexplained: '0.00' },
            { opening: '1000.00', lines: '720.00', statement: '1720.00', unexplained: '0.00' },
          ],
        },
      ],
    });
  });

  test('the close records who approved it', async () => {
    expect((await all(client.decisions('invoices'))).at(-1)).toMatchObject({
      action: 'close',
      identity: 'login',
      terms: { approvedBy: 'controller (signed in as controller)' },
    });
  });

  test('the journal is CSV by default', async () => {
    expect((await project.run('journal invoices --month 2026-03')).stdout).toMatch(
      /^id,date,account,debit,credit,currency,description\n260305-\w{8},2026-03-05,1020,300.00,,EUR,"Settlements, invoices"\n/,
    );
  });

  // CI installs hledger. Elsewhere this runs if it is there.
  test.skipIf(!hledger && !process.env.CI)('the journals balance in hledger, and agree with the reports', async () => {
    const journals = [];
    for (const job of JOBS)
      journals.push((await project.run(`journal ${job} --month 2026-03 --format hledger`)).stdout);
    const ask = (...args) =>
      execFileSync(hledger, ['-f', 'journal:-', ...args], { input: journals.join(''), encoding: 'utf8' });
    ask('check');
    const rows = ask('balance', '--no-total', '--output-format', 'csv').trim().split(/\r?\n/).slice(1);
    const balances = Object.fromEntries(rows.map((row) => JSON.parse(`[${row}]`)));
    expect(balances).toEqual({
      1010: '667.54 EUR',
      1020: '3588.00 EUR',
      1090: '58.85 EUR',
      1200: '-4290.00 EUR',
      1210: '-700.00 EUR, -150.00 USD',
      4090: '20.00 EUR',
      6100: '73.11 EUR',
      6800: '720.00 EUR',
      6900: '-137.50 EUR, 150.00 USD',
    });
    expect([balances[1090], balances[1010], balances[1020]]).toEqual([
      `${payouts.proof[0].openOurs} EUR`,
      `${payouts.proof[0].accounts[0].lines} EUR`,
      `${(invoices.proof[0].statement - 6000).toFixed(2)} EUR`,
    ]);
  });
});
