import { expect, test } from 'vitest';
import { PassingError } from '../../src/base/errors.js';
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
