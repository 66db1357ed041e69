import { isAscii } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream } from 'encoding-sniffer';
import { codeOf, type ErrorCode, messageOf, Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';

export const LARGEST_GB = 16;
const SURVEYED_BLOCK_BYTES = 1 << 20;
/** Small enough that what is made of a piece is garbage before the next collection. */
const PIECE_BYTES = 1 << 16;
const GZIP_MARK = 0x1f8b;
const ZIP_MARK = 'PK\x03\x04';

export interface FileLocation {
  path: string;
  /** The path as the user wrote it. */
  name: string;
  /** The bytes of a file that lies within the zip at `path`. */
  unpacked?: () => AsyncIterable<Buffer>;
}

export interface SurveyedFile extends FileLocation {
  /** Of the unpacked bytes, so a file and its gzip are the same file. */
  sha256: string;
  isUtf8: boolean;
  isZip: boolean;
  /** Estimated from the file's beginning, to show progress. */
  lineCount: number;
}

export async function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}

/** Changes whenever the file is touched. */
export function stampOf({ size, mtimeMs, ctimeMs }: Stats): string {
  return `${size}:${mtimeMs}:${ctimeMs}`;
}

const FILE_FAULTS: Record<string, { code: ErrorCode; finding: string }> = {
  ENOENT: { code: 'missing-file', finding: 'does not exist; check the path' },
  ENOTDIR: { code: 'missing-file', finding: 'does not exist; check the path' },
  EACCES: { code: 'bad-file', finding: 'may not be read by this user; change its permissions' },
};

function explain(error: unknown, { name }: FileLocation): unknown {
  const code = codeOf(error) ?? '';
  if (code.startsWith('Z_')) {
    return new Refusal('bad-file', `${name} is a damaged or cut-off gzip file (${messageOf(error)}); fetch it again`, {
      file: name,
    });
  }
  const fault = FILE_FAULTS[code];
  return fault ? new Refusal(fault.code, `${name} ${fault.finding}`, { file: name }) : error;
}

/** Errors of either stream reach whoever reads the result. */
function through(source: Readable, transform: NodeJS.ReadWriteStream & Readable): Readable {
  return pipeline(source, transform, () => undefined);
}

async function isGzip(path: string): Promise<boolean> {
  const handle = await open(path);
  const { buffer } = await handle.read(Buffer.alloc(2), 0, 2, 0).finally(() => handle.close());
  return buffer.readUInt16BE() === GZIP_MARK;
}

/** Whether its bytes are on the disk as they are read: not gzipped, and not within a zip. */
export async function isStoredPlainly(file: FileLocation): Promise<boolean> {
  try {
    return !file.unpacked && !(await isGzip(file.path));
  } catch (error) {
    throw explain(error, file);
  }
}

async function openBytes({ path, name, unpacked }: FileLocation, blockBytes: number): Promise<Readable> {
  if (unpacked) return Readable.from(unpacked(), { objectMode: false });
  if (!(await stat(path)).isFile())
    throw new Refusal('bad-file', `${name} is a folder or a pipe; give the path of a saved file`, { file: name });
  const isPacked = await isGzip(path);
  const bytes = createReadStream(path, { highWaterMark: blockBytes });
  return isPacked ? through(bytes, createGunzip({ chunkSize: blockBytes })) : bytes;
}

/** The file's unpacked bytes, in pieces. */
export async function* readBytes(file: FileLocation): AsyncGenerator<Buffer, void> {
  try {
    yield* (await openBytes(file, PIECE_BYTES)) as AsyncIterable<Buffer, void>;
  } catch (error) {
    throw explain(error, file);
  }
}

export async function firstBytesOf(file: FileLocation): Promise<Buffer> {
  for await (const piece of readBytes(file)) return piece;
  return Buffer.alloc(0);
}

function continuesUtf8(decoder: InstanceType<typeof TextDecoder>, block?: Buffer): boolean {
  try {
    decoder.decode(block, { stream: block !== undefined });
    return true;
  } catch {
    return false;
  }
}

function lineEndsIn(block: Buffer): number {
  let count = 0;
  for (let at = block.indexOf(10); at >= 0; at = block.indexOf(10, at + 1)) count += 1;
  return count;
}

/** One pass for what only the whole file can tell: a single accent on its last line decides the encoding. */
export async function surveyFile(file: FileLocation): Promise<SurveyedFile> {
  const hash = createHash('sha256');
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let isUtf8 = true;
  let lastIsAscii = true;
  let isZip = false;
  let size = 0;
  let linesPerByte: number | undefined;
  try {
    for await (const block of (await openBytes(file, SURVEYED_BLOCK_BYTES)) as AsyncIterable<Buffer>) {
      hash.update(block);
      isZip ||= size === 0 && block.subarray(0, 4).toString('latin1') === ZIP_MARK;
      // Decoding is slow, and needed only around other characters.
      const wasAscii = lastIsAscii;
      lastIsAscii = isAscii(block);
      isUtf8 &&= (wasAscii && lastIsAscii) || continuesUtf8(utf8, block);
      linesPerByte ??= lineEndsIn(block) / block.length;
      size += block.length;
      if (size > LARGEST_GB * 2 ** 30)
        throw new Refusal('bad-file', `${file.name} holds over ${LARGEST_GB} GB; split it`, { file: file.name });
    }
  } catch (error) {
    throw explain(error, file);
  }
  return {
    path: file.path,
    name: file.name,
    ...(file.unpacked && { unpacked: file.unpacked }),
    sha256: hash.digest('hex'),
    isUtf8: isUtf8 && continuesUtf8(utf8),
    isZip,
    lineCount: Math.round(size * (linesPerByte ?? 0)),
  };
}

/** The file's text in pieces, with every line end as `\n`. A byte-order mark outranks `encoding`. */
export async function* readText(
  file: FileLocation & Pick<SurveyedFile, 'isUtf8'>,
  encoding?: string,
): AsyncGenerator<string, void> {
  const decoder = new DecodeStream({
    transportLayerEncodingLabel: encoding ?? (file.isUtf8 ? 'utf-8' : 'windows-1252'),
  });
  let heldReturns = '';
  try {
    for await (const piece of through(await openBytes(file, PIECE_BYTES), decoder) as AsyncIterable<string>) {
      if (piece.includes('\0')) {
        throw new Refusal(
          'bad-file',
          message`${file.name} is not a text file; save it as CSV or xlsx or, if it is UTF-16, set ${setting('encoding')}`,
          { file: file.name },
        );
      }
      // A piece may end between the two characters of a Windows line end.
      const text = heldReturns + piece;
      heldReturns = text.endsWith('\r') ? '\r' : '';
      yield text.includes('\r') ? text.slice(0, text.length - heldReturns.length).replace(/\r\n?/g, '\n') : text;
    }
  } catch (error) {
    throw explain(error, file);
  }
}
