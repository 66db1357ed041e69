// Whole runs against real OpenSSH and a real S3 server.
import { join } from 'node:path';
import { s3, sftp } from 'daybreak-jobs/inboxes';
import { describe, expect, test } from 'vitest';
import { all, createBooks, march } from '../support/books.js';
import { createProject } from '../support/project.js';
import { startS3Server } from '../support/s3-server.js';
import { startSftpServer } from '../support/sftp-server.js';
import { startStripeStandIn } from '../support/stripe-stand-in.js';
import { startProxy } from '../support/tcp-proxy.js';
import { stripeDay } from '../../examples/stripe/stripe-day.js';

const LINES = ['date,reference,amount', ...Array.from({ length: 20_000 }, (_, n) => `${march(2)},R${n},1.00`)];
const SECRET = 'not-the-secret-7391';

describe.each([
  ['SFTP', sftp, startSftpServer, { privateKey: undefined, password: SECRET }],
  ['S3', s3, startS3Server, { credentials: { accessKeyId: 'someone', secretAccessKey: SECRET } }],
])('%s', (_, inbox, startServer, wrongKey) => {
  async function served(changes) {
    const remote = await createProject();
    remote.write('files/out/export.csv', LINES);
    remote.write('files/out/next.csv.part', ['date,reference,amount', `${march(2)},HALF,1`]);
    const server = await startServer(join(remote.folder, 'files'));
    const proxy = await startProxy(server);
    remote.defer(server.stop);
    remote.defer(proxy.stop);
    const from = inbox({ ...server.optionsVia(proxy), ...changes });
    return { proxy, from, books: await createBooks({ theirs: { from, files: 'out/*' } }) };
  }

  test('a transfer that is cut is made again, and its file counts once', async () => {
    const { books, proxy, from } = await served();
    proxy.cutAfter(200_000);
    expect(await books.run(2)).toMatchObject({ theirs: { rows: 20_000 } });
    await books.run(2);
    expect(await all(books.client.deliveries('books'))).toMatchObject([
      { name: 'out/export.csv', origin: from.origin },
    ]);
    expect(await books.value('select count(*)::int from daybreak.statement_deliveries')).toBe(1);
  }, 120_000);

  test('a wrong key refuses the day, and is written down nowhere', async () => {
    const { books } = await served(wrongKey);
    const error = await books.run(2).catch((thrown) => thrown);
    const [status] = await books.client.status();
    expect([error.name, status.failing]).toEqual(['Refusal', true]);
    expect(JSON.stringify([error.message, status, await books.sql('select * from daybreak.runs')])).not.toContain(
      SECRET,
    );
  }, 120_000);
});

test("the Stripe example's day is reconciled", async () => {
  const created = Date.parse(`${march(2)}T12:00Z`) / 1000;
  const charge = {
    id: 'txn_1',
    created,
    amount: 1050,
    fee: 30,
    net: 1020,
    currency: 'eur',
    type: 'charge',
    reporting_category: 'charge',
    source: 'ch_1',
  };
  const standIn = await startStripeStandIn([charge]);
  const books = await createBooks({ theirs: [{ name: 'stripe', fetch: (day) => stripeDay(standIn.client(), day) }] });
  books.defer(standIn.stop);
  await books.pay(2, 'ch_1,10.50');
  expect(await books.run(2)).toMatchObject({ matched: 1 });
});
