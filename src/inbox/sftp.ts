import { isIPv6 } from 'node:net';
import { z } from 'zod';
import { validate } from '../base/validate.js';
import { duration } from '../calendar/duration.js';
import type { Inbox } from './inbox.js';
import { connectToSftp } from './sftp/connection.js';
import { hostKeys } from './sftp/host-keys.js';

export interface SftpOptions {
  host: string;
  /** The default is 22. */
  port?: number;
  username: string;
  /** The key itself, not its path. Give this or `password`, or both if the server asks for both. */
  privateKey?: string | Buffer;
  /** For a `privateKey` that is encrypted. */
  passphrase?: string;
  password?: string;
  /**
   * The server's public key: a line of its `.pub` file, of `known_hosts` or of `ssh-keyscan`, or a `SHA256:`
   * fingerprint. Of several, in a list or one to a line, any is accepted.
   */
  hostKey: string | string[];
  /** How long the server may stay silent. The default is `'30s'`. */
  timeout?: string;
}

const text = z.string().min(1, 'must not be empty');
const PORT = 'must be a whole number from 1 to 65535';

const sftpOptions = z
  .strictObject({
    host: z
      .string()
      .refine(
        (host) => /^[\w.-]+$/.test(host) || isIPv6(host),
        "must be a name or address alone, such as 'bank.example'",
      ),
    port: z.int(PORT).min(1, PORT).max(65535, PORT).default(22),
    username: text,
    privateKey: z.union([text, z.custom<Buffer>((key) => Buffer.isBuffer(key))], 'must be text or a Buffer').optional(),
    passphrase: z.string().optional(),
    password: text.optional(),
    hostKey: hostKeys,
    timeout: duration.refine((length) => length > 0, 'must be longer than zero').prefault('30s'),
  })
  .refine(({ privateKey, password }) => privateKey ?? password, 'set `privateKey` or `password`');

export type SftpSettings = z.output<typeof sftpOptions>;

/** The files of an SFTP server. A relative path starts at the user's home. It needs the package `ssh2`. */
export function sftp(options: SftpOptions): Inbox {
  const settings = validate(sftpOptions, options, 'sftp()');
  const { username, host, port } = settings;
  const origin = `sftp://${username}@${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return { origin, listsOnlyWholeFiles: false, connect: (signal) => connectToSftp(settings, origin, signal) };
}
