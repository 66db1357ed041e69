import { spawn, type SpawnOptions } from 'node:child_process';
import { createWriteStream } from 'node:fs';

/** Where a local server can be reached. */
export interface LocalAddress {
  port: number;
  uiPort?: number;
}

export interface ServerPlan {
  command: string[];
  options?: SpawnOptions;
  /** What the server prints once it answers. */
  readyWhen: RegExp;
  stopSignal: 'INT' | 'KILL';
  address: LocalAddress;
}

export interface ServerProcess {
  pid: number | undefined;
  ready: Promise<void>;
  exited: Promise<void>;
  stop: () => void;
}

// The server takes the shell's place, and a watcher signals it when our end of the pipe closes. So it stops even if
// this process is killed outright.
const STOP_WITH_PARENT =
  'signal=$1; shift; exec 3<&0; (read _ <&3; kill -s "$signal" $$) >/dev/null 2>&1 & exec "$@" 3<&- </dev/null';

export function startServerProcess(
  { command, options, readyWhen, stopSignal }: ServerPlan,
  logFile: string,
): ServerProcess {
  const child = spawn('sh', ['-c', STOP_WITH_PARENT, 'sh', stopSignal, ...command], { ...options, stdio: 'pipe' });
  const log = createWriteStream(logFile, { mode: 0o600 });
  const exited = new Promise<void>((resolve) => child.on('exit', () => resolve()).on('error', () => resolve()));
  const ready = new Promise<void>((resolve, reject) => {
    let recent = '';
    let firstFault: string | undefined;
    for (const output of [child.stdout, child.stderr]) {
      output.on('data', (data: Buffer) => {
        log.write(data);
        recent = recent.slice(-4000) + data.toString();
        firstFault ??= /^.*(?:FATAL|panic|error|already in use).*\n/im.exec(recent)?.[0];
        if (readyWhen.test(recent)) resolve();
      });
    }
    child.on('error', reject).on('close', () => {
      reject(new Error(firstFault ?? recent.trim().split('\n').at(-1)));
    });
  });
  return { pid: child.pid, ready, exited, stop: () => child.stdin.end() };
}
