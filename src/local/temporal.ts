import { join } from 'node:path';
import getPort from 'get-port';
import type { ServerPlan } from './server-process.js';

const USUAL_PORT = 7233;
const USUAL_UI_PORT = 8233;

export async function planTemporal(folder: string, programs: string, usualPorts: boolean): Promise<ServerPlan> {
  const port = await getPort({ host: '127.0.0.1', port: usualPorts ? USUAL_PORT : undefined });
  const uiPort = await getPort({ host: '127.0.0.1', port: usualPorts ? USUAL_UI_PORT : undefined });
  const flags = {
    ip: '127.0.0.1',
    port,
    'ui-port': uiPort,
    'db-filename': join(folder, 'temporal.db'),
    'log-level': 'error',
  };
  return {
    command: [
      join(programs, 'temporal'),
      'server',
      'start-dev',
      ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    ],
    readyWhen: /UI: +http/,
    stopSignal: 'INT',
    address: { port, uiPort },
  };
}
