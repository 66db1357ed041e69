import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { s3 } from 'daybreak-jobs/inboxes';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { errorOf, namesOf, newFolder, open, readAll, writeFiles } from '../support/inboxes.js';
import { startS3Server } from '../support/s3-server.js';

const folder = newFolder();
const FILE = { name: 'a.csv', size: 5, changedAt: 0, stamp: '0 "v1"' };
const listing = (contents) => `<ListBucketResult><IsTruncated>false</IsTruncated>${contents}</ListBucketResult>`;
let server;

beforeAll(async () => {
  writeFiles(folder, { 'out/a.csv': 'a' });
  server = await startS3Server(folder);
}, 300_000);

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true });
});

const listWith = async (options, pattern = 'out/*') =>
  (await open(s3({ ...server.options, ...options }))).list(pattern);

/** A store that gives every request the same answer, for what rclone never says. */
async function storeAnswering(status, body, headers = {}) {
  const requests = [];
  const store = createServer((request, response) => {
    requests.push(request);
    response.writeHead(status, headers).end(body);
  });
  await once(store.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void store.close());
  return { requests, connection: await open(s3(server.optionsVia(store.address()))) };
}

const storeFailing = (status, code) =>
  storeAnswering(status, `<Error><Code>${code}</Code><Message>test-access-key</Message></Error>`);

test('a listing goes on past 1,000 keys', async () => {
  const names = Array.from({ length: 1005 }, (_, place) => `many/${place}.csv`);
  writeFiles(folder, Object.fromEntries(names.map((name) => [name, ''])));
  expect(namesOf(await listWith({}, 'many/*.csv'))).toEqual(names.sort());
});

test("only the pattern's own folder is listed", async () => {
  const { connection, requests } = await storeAnswering(200, listing(''));
  await connection.list('out/2026/day-*.csv');
  const queries = requests.map(({ url }) => Object.fromEntries(new URLSearchParams(url.split('?')[1])));
  expect(queries).toMatchObject([{ prefix: 'out/2026/', delimiter: '/' }]);
});

test('a pattern may start with a slash', async () => {
  const connection = await open(s3(server.options));
  const [file] = await connection.list('/out/*');
  expect([file.name, String(await readAll(connection, file))]).toEqual(['/out/a.csv', 'a']);
});

test("a console's marker for a folder is no file", async () => {
  const keys = ['out/sub/', 'out/sub/a'].map((key) => `<Contents><Key>${key}</Key></Contents>`);
  const { connection } = await storeAnswering(200, listing(keys.join('')));
  expect(namesOf(await connection.list('out/**'))).toEqual(['out/sub/a']);
});

test('credentials may come from a function', async () => {
  expect(await listWith({ credentials: async () => ({ ...server.options.credentials }) })).toHaveLength(1);
});

test('what a credentials function throws is not quoted', async () => {
  const error = await errorOf(listWith({ credentials: () => Promise.reject(new Error('hunter2')) }));
  expect(error.message).toBe('The `credentials` function of s3://reports threw an error');
  expect(inspect(error)).not.toContain('hunter2');
});

test.for(['accessKeyId', 'secretAccessKey'])('a wrong %s is refused, and not quoted', async (name) => {
  const error = await errorOf(listWith({ credentials: { ...server.options.credentials, [name]: 'hunter2' } }));
  expect(error).toMatchObject({ name: 'Refusal', message: expect.stringMatching(/; check `credentials`$/) });
  expect(inspect(error)).not.toContain('hunter2');
});

test('a wrong bucket is refused, even by stat', async () => {
  const connection = await open(s3({ ...server.options, bucket: 'other' }));
  const error = await errorOf(connection.stat('a.csv'));
  expect(error).toMatchObject({ name: 'Refusal', message: 's3://other does not exist; check `bucket`' });
});

test.for([
  [403, 'AccessDenied', 'Refusal', 's3:GetObject'],
  [403, 'InvalidObjectState', 'Refusal', 'restore it'],
  [301, 'PermanentRedirect', 'Refusal', 'set `region`'],
  [400, 'ExpiredToken', 'Refusal', 'check `credentials`'],
  [400, 'RequestTimeout', 'Failure', 'cannot answer now'],
  [429, 'Busy', 'Failure', 'cannot answer now'],
  [500, 'InternalError', 'Failure', 'cannot answer now'],
  [503, 'SlowDown', 'Failure', 'cannot answer now'],
])('%i %s is a %s, after one request', async ([status, code, name, words]) => {
  const { connection, requests } = await storeFailing(status, code);
  const error = await errorOf(readAll(connection, FILE));
  expect(error).toMatchObject({ name, message: expect.stringContaining(words) });
  expect(inspect(error)).not.toContain('test-access-key');
  expect(requests).toHaveLength(1);
});

test('a listing that is denied names the permission', async () => {
  const { connection } = await storeFailing(403, 'AccessDenied');
  await expect(connection.list('out/*')).rejects.toThrow(/^s3:\/\/reports\/out\/ may not be listed; .*s3:ListBucket/);
});

test("an answer that is no listing, such as a proxy's page, is not taken for an empty bucket", async () => {
  const { connection } = await storeAnswering(200, '<html><body>Welcome</body></html>');
  await expect(connection.list('out/*')).rejects.toMatchObject({ name: 'Refusal' });
});

test('a read asks for the listed version only', async () => {
  const { connection, requests } = await storeFailing(412, 'PreconditionFailed');
  await expect(readAll(connection, FILE)).rejects.toMatchObject({ name: 'InputChanged' });
  expect(requests[0].headers['if-match']).toBe('"v1"');
});

test('a body that ends cleanly but early is a failure', async () => {
  const { connection } = await storeAnswering(200, 'abc', { etag: '"v1"', 'transfer-encoding': 'chunked' });
  await expect(readAll(connection, FILE)).rejects.toThrow('a.csv on s3://reports ended after 3 of its 5 bytes');
});
