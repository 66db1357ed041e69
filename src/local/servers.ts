import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Refusal } from '../base/errors.js';
import { type Servers, SERVERS_FROM_ENVIRONMENT } from '../runtime/servers.js';
import { type Lease, leaseServer } from './lease.js';
import { localDatabaseUrl } from './postgres.js';
import { fetchPrograms, findPrograms, type ServerName } from './programs.js';

const VARIABLES: Record<ServerName, string> = { postgres: 'DATABASE_URL', temporal: 'TEMPORAL_ADDRESS' };
const TITLES: Record<ServerName, string> = { postgres: 'PostgreSQL', temporal: 'Temporal' };

export interface LocalOptions {
  workingFolder: string;
  tell: (message: string) => void;
  /** Prefer the ports that other tools expect over random ones. */
  usualPorts?: boolean;
}

export interface ServersWithDefault extends Servers {
  /** The address of the local Temporal's Web UI, if that is the one in use. */
  webUi: () => Promise<string | undefined>;
  /** Stops the local servers, unless another command still uses them. */
  release: () => Promise<void>;
}

/** Whether there is a database to ask without making one. */
export function hasDatabase(workingFolder: string): boolean {
  return Boolean(process.env['DATABASE_URL']) || existsSync(join(workingFolder, '.daybreak/postgres'));
}

/** Such a variable shows that a server of the user's is meant. */
function refuseHalfNamed(server: ServerName): void {
  const isSign = (name: string): boolean =>
    /^TEMPORAL_(?:API_KEY|TLS)/.test(name) || (name === 'TEMPORAL_NAMESPACE' && process.env[name] !== 'default');
  const sign = server === 'temporal' && Object.keys(process.env).find((name) => process.env[name] && isSign(name));
  if (sign)
    throw new Refusal(
      'wrong-server',
      `${sign} is set but TEMPORAL_ADDRESS is not; set that too, or unset ${sign} to use a private Temporal`,
    );
}

/** The servers that the environment names, and outside production a private local one for each that it does not. */
export function serversWithDefault({ workingFolder, tell, usualPorts = false }: LocalOptions): ServersWithDefault {
  const folder = join(workingFolder, '.daybreak');
  const leases = new Map<ServerName, Promise<Lease>>();

  async function start(server: ServerName): Promise<Lease> {
    refuseHalfNamed(server);
    const place = relative(process.cwd(), folder);
    tell(`${VARIABLES[server]} is not set, so this uses a private ${TITLES[server]} with its data in ${place}/`);
    let programs = findPrograms(server);
    if (!programs) tell(`${TITLES[server]} is not installed, so it is being fetched into your cache, once`);
    programs ??= await fetchPrograms(server);
    return leaseServer({ server, folder, programs, usualPorts });
  }

  async function local(server: ServerName): Promise<Lease | undefined> {
    if (process.env[VARIABLES[server]] || process.env['NODE_ENV'] === 'production') return undefined;
    if (!leases.has(server)) leases.set(server, start(server));
    return leases.get(server);
  }

  return {
    databaseUrl: async () => {
      const lease = await local('postgres');
      return lease ? localDatabaseUrl(folder, lease.address.port) : SERVERS_FROM_ENVIRONMENT.databaseUrl();
    },
    temporal: async () => {
      const lease = await local('temporal');
      if (!lease) return SERVERS_FROM_ENVIRONMENT.temporal();
      return { namespace: 'default', connectionOptions: { address: `127.0.0.1:${lease.address.port}` } };
    },
    webUi: async () => {
      const lease = await local('temporal');
      return lease && `http://127.0.0.1:${lease.address.uiPort}`;
    },
    release: async () => {
      await Promise.allSettled([...leases.values()].map(async (lease) => (await lease).release()));
    },
  };
}
