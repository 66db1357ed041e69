import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startProxy } from './tcp-proxy.js';

export const newFolder = () => mkdtempSync(join(tmpdir(), 'daybreak-inbox-'));

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** A connection that is closed when the test ends. */
export async function open(inbox, signal = new AbortController().signal) {
  const connection = await inbox.connect(signal);
  onTestFinished(connection.close);
  return connection;
}

/** A proxy that is stopped when the test ends. */
export async function proxyTo(server, options?) {
  const proxy = await startProxy(server, options);
  onTestFinished(proxy.stop);
  return proxy;
}

export async function readAll(connection, file) {
  const pieces = [];
  for await (const piece of connection.read(file)) pieces.push(piece);
  return Buffer.concat(pieces);
}

export const namesOf = (files) => files.map(({ name }) => name).sort();

/** The error with which a promise is rejected. */
export const errorOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('Nothing was thrown')),
    (error) => error,
  );
