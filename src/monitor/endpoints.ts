import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { codeOf, Refusal } from '../base/errors.js';
import type { Metrics } from './metrics.js';

export interface Endpoints {
  host: string;
  port: number;
}

export interface Probes {
  /** False only where a restart would help. A server that is away is no such case. */
  isAlive: () => boolean;
  /** What keeps the worker from working, if anything. */
  obstacle: () => Promise<string | undefined>;
}

export async function serveEndpoints(
  { host, port }: Endpoints,
  metrics: Metrics,
  { isAlive, obstacle }: Probes,
): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = (status: number, text: string): void =>
      void response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    const [path] = (request.url ?? '').split('?');
    if (path === '/metrics') metrics.serve(request, response);
    else if (path === '/healthz') answer(isAlive() ? 200 : 503, isAlive() ? 'ok' : 'a worker has failed');
    else if (path === '/readyz') void obstacle().then((found) => answer(found ? 503 : 200, found ?? 'ok'));
    else answer(404, 'try /metrics, /healthz or /readyz');
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new Refusal(
      'bad-request',
      `Cannot listen on ${host}:${port} (${codeOf(error)}); choose another \`port\` or \`host\``,
    );
  });
  return server;
}
