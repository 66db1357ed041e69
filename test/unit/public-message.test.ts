import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { errorText, Failure, PassingError, Refusal } from '../../src/base/errors.js';
import { data, message } from '../../src/base/message.js';
import { inspectFile } from '../../src/statements/inspect.js';
import { readOptions } from '../../src/statements/options.js';
import { publicMessageOf } from '../../src/temporal/public-message.js';

const systemError = (syscall, code) => Object.assign(new Error(`${syscall} ${code} a@example.com`), { code, syscall });
const serverError = (code, message) => Object.assign(new Error(message), { code, severity: 'ERROR', routine: 'any' });

test.each([
  ['getaddrinfo ENOTFOUND', systemError('getaddrinfo', 'ENOTFOUND')],
  ['open ENOENT', systemError('open', 'ENOENT')],
  ['connect ECONNREFUSED', new AggregateError([systemError('connect', 'ECONNREFUSED')])],
  ['deadlock detected', serverError('40P01', 'deadlock detected')],
  ['relation "fees" does not exist', serverError('42P01', 'relation "fees" does not exist')],
  ['Connection terminated unexpectedly', new Error('Connection terminated unexpectedly')],
])('only "%s" is told of an error that wraps it', (message, cause) => {
  expect(publicMessageOf(new Error('charging a@example.com failed', { cause }))).toBe(message);
});

test.each([
  serverError('22P02', 'invalid input: a@example.com'),
  new PassingError('503 for a@example.com'),
  Object.assign(new Error('a@example.com timed out'), { code: 'ETIMEDOUT' }),
])('the text of %s is withheld', (error) => {
  expect(publicMessageOf(error)).toMatch(/^[^@]*its text may hold data/);
});

test('data is left out whatever quotes it holds, also when one error repeats another', () => {
  const inner = new Refusal('bad-rows', message`${data('” a@example.com “')} is not an amount`);
  const outer = new Failure('job-code', message`${errorText(inner)}, then ${errorText(new Error('b@example.com'))}`);
  expect(outer.message).toBe('“” a@example.com “” is not an amount, then “b@example.com”');
  expect(publicMessageOf(outer)).toBe('“…” is not an amount, then “…”');
});

test.each([
  ['the reason for an unreadable line', 'reference,amount\nA,secret\n', 2],
  ['the reason why a total cannot be checked', 'reference,amount\nA,1.00\nTotal,secret\n', 3],
  ['a column that is shown', 'secret,other\nA1,1.50\n', 1],
])('%s is redacted inside a refusal', async (_, content, line) => {
  const folder = mkdtempSync(join(tmpdir(), 'daybreak-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'a.csv');
  writeFileSync(file, content);
  const refusal = await inspectFile(file, readOptions.parse({ currency: 'EUR', rejectLimit: 0 })).catch(
    (error) => error,
  );
  expect(refusal).toMatchObject({
    code: 'bad-file',
    fields: { file, line },
    message: expect.stringContaining('secret'),
  });
  expect(publicMessageOf(refusal)).not.toContain('secret');
});
