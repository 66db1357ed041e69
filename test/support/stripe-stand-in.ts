import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import Stripe from 'stripe';

const API_KEY = 'sk_test_stand_in';

/** A balance transaction of 10.00 EUR. `source` is given expanded. */
export function balanceTransaction(id: string, at: string, fields = {}) {
  const created = Date.parse(at) / 1000;
  const usual = {
    amount: 1000,
    fee: 0,
    currency: 'eur',
    description: null,
    reporting_category: 'charge',
    source: null,
  };
  return { id, object: 'balance_transaction', created, ...usual, ...fields };
}

function fault(status: number, message: string, code?: string) {
  return { status, body: { error: { type: status >= 500 ? 'api_error' : 'invalid_request_error', message, code } } };
}

/** The newest come first, 10 to a page unless up to 100 are asked for. */
function listPage(transactions, query: URLSearchParams) {
  const limit = Number(query.get('limit') ?? 10);
  if (!(limit >= 1 && limit <= 100)) return fault(400, 'Invalid limit');
  const bound = (name: string, otherwise: number) => Number(query.get(`created[${name}]`) ?? otherwise);
  const inRange = transactions
    .filter(({ created }) => created >= bound('gte', 0) && created > bound('gt', 0))
    .filter(({ created }) => created <= bound('lte', Infinity) && created < bound('lt', Infinity))
    .sort((one, other) => other.created - one.created);
  const start = inRange.findIndex(({ id }) => id === query.get('starting_after')) + 1;
  if (query.has('starting_after') && start === 0) return fault(400, 'No such balance transaction', 'resource_missing');
  const expands = [...query].some(([name, value]) => name.startsWith('expand[') && value === 'data.source');
  const data = inRange
    .slice(start, start + limit)
    .map((one) => (expands ? one : { ...one, source: one.source?.id ?? null }));
  const body = { object: 'list', url: '/v1/balance_transactions', data, has_more: start + limit < inRange.length };
  return { status: 200, body };
}

/** Stripe's list of balance transactions, on loopback. `failWith(n)` may give a status for the nth request, from 1. */
export async function startStripeStandIn(transactions, { failWith = (_n: number): number | false => false } = {}) {
  const requests: URLSearchParams[] = [];
  const answer = (url: URL, authorization = '') => {
    const status = failWith(requests.push(url.searchParams));
    if (authorization !== `Bearer ${API_KEY}`) return fault(401, `Invalid API Key provided: ${authorization.slice(7)}`);
    if (status) return fault(status, 'Not now', status === 429 ? 'rate_limit' : undefined);
    if (url.pathname !== '/v1/balance_transactions') return fault(404, 'Unrecognized request URL');
    return listPage(transactions, url.searchParams);
  };
  const server = createServer((request, response) => {
    const { status, body } = answer(new URL(request.url, 'http://127.0.0.1'), request.headers.authorization);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    apiKey: API_KEY,
    /** The query of each request so far. */
    requests,
    client: (key = API_KEY, settings = {}) =>
      new Stripe(key, { host: '127.0.0.1', port, protocol: 'http', telemetry: false, ...settings }),
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
