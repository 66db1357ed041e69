// A file's bytes and text, wherever the file is stored. Gzip and character encodings are dealt with here.
import { isAscii } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { DecodeStream, getEncoding } from 'encoding-sniffer';
import { codeOf, type ErrorCode, messageOf, Refusal } from '../base/errors.js';
import { message, setting } from '../base/message.js';

export const MAX_FILE_GB = 16;
/** What stands in a text for bytes that its encoding does not know. Two texts that differed only there now look equal. */
export const UNDECODED = '\ufffd';
/** The number of lines is estimated from this much of a file's beginning. */
const SAMPLED_BYTES = 1 << 20;
/** Small, so that the objects parsed from one piece die young and are cheap to collect. */
const PIECE_BYTES = 1 << 16;
/**
 * Characters in UTF-8, read as Latin-1. They leave out what Windows-1252 has by chance, such as `É’`, or `é` before a
 * no-break space.
 */
const SURELY_UTF8 = new RegExp(
  [
    /^\xef\xbb\xbf/, // the byte-order mark
    /[\xc2-\xc5\xd0\xd1][\x80-\xbf]/, // accented Latin, and Cyrillic
    /\xc8[\x98-\x9b]|\xc9\x99|\xe1[\xba\xbb][\x80-\xbf]/, // Romanian, Azerbaijani and Vietnamese
    /[\xe2-\xed](?!\xa0)[\x80-\xbf]{2}|\xf0\x9f[\x80-\xbf]{2}/, // signs, CJK and emoji
    /(?:[\xc6-\xdf][\x80-\xbf]|[\xe0\xe1][\x80-\xbf]{2}){2}/, // two letters in a row of any other script
  ]
    .map(({ source }) => source)
    .join('|'),
);
/** Of a file that is not UTF-8, and has no byte-order mark. */
const PRESUMED_ENCODING = 'windows-1252';
const GZIP_MARK = 0x1f8b;
const ZIP_MARK = 'PK\x03\x04';

export interface FileLocation {
  path: string;
  /** The path as the user wrote it. */
  name: string;
}

/** A file wherever it is: on a disk, in the database, or within a zip. */
export interface FileBytes {
  name: string;
  /** Streams the bytes as they are stored, which may be gzipped. */
  read: () => AsyncIterable<Buffer>;
  /** Random access, which a zip needs, if the storage allows it. `end` is exclusive. */
  seekable?: { size: number; readPart: (start: number, end: number) => AsyncIterable<Buffer> };
}

/** A file, with what `scanFile` found out about it. */
export interface ScannedFile extends FileBytes {
  /** The hash of the unpacked bytes, so a file and its gzip are the same file. */
  sha256: string;
  isUtf8: boolean;
  /** It is not UTF-8 as a whole, yet some of its characters are. */
  mixesEncodings?: boolean;
  isZip: boolean;
  /** Estimated from the file's beginning, to show progress. */
  lineCount: number;
}

const FILE_FAULTS: Record<string, { code: ErrorCode; finding: string }> = {
  ENOENT: { code: 'missing-file', finding: 'does not exist; check the path' },
  ENOTDIR: { code: 'missing-file', finding: 'does not exist; check the path' },
  EACCES: { code: 'bad-file', finding: 'may not be read by this user; change its permissions' },
};

function explain(error: unknown, { name }: { name: string }): unknown {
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
function pipeThrough(source: Readable, transform: NodeJS.ReadWriteStream & Readable): Readable {
  return pipeline(source, transform, () => undefined);
}

/** Opens a file on this machine. Refuses a path that is missing or is not a regular file. */
export async function onDisk({ path, name }: FileLocation): Promise<FileBytes> {
  const stats = await stat(path).catch((error: unknown) => Promise.reject(explain(error, { name }) as Error));
  if (!stats.isFile())
    throw new Refusal('bad-file', `${name} is a folder or a pipe; give the path of a saved file`, { file: name });
  const readPart = (start: number, end: number): Readable => createReadStream(path, { start, end: end - 1 });
  return { name, read: () => createReadStream(path), seekable: { size: stats.size, readPart } };
}

function isGzip(first: Buffer): boolean {
  return first.length > 1 && first.readUInt16BE() === GZIP_MARK;
}

/** Whether the stored bytes are not gzipped. */
export async function isUncompressed(file: FileBytes): Promise<boolean> {
  for await (const piece of file.read()) return !isGzip(piece);
  return true;
}

/** The file's unpacked bytes, in small pieces. */
export async function* readBytes(file: FileBytes): AsyncGenerator<Buffer, void> {
  const stored = file.read()[Symbol.asyncIterator]();
  try {
    const first = await stored.next();
    async function* all(): AsyncGenerator<Buffer, void> {
      for (let next = first; !next.done; next = await stored.next()) yield next.value;
    }
    const isGzipped = !first.done && isGzip(first.value);
    const blocks = isGzipped ? pipeThrough(Readable.from(all()), createGunzip({ chunkSize: PIECE_BYTES })) : all();
    for await (const block of blocks as AsyncIterable<Buffer>) {
      for (let start = 0; start < block.length; start += PIECE_BYTES) {
        // Yield to the event loop: parsing a large block in one go would keep the database's answers waiting.
        if (start > 0) await nextTurn();
        yield block.subarray(start, start + PIECE_BYTES);
      }
    }
  } catch (error) {
    throw explain(error, file);
  } finally {
    await stored.return?.();
  }
}

export async function firstBytesOf(file: FileBytes): Promise<Buffer> {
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

/**
 * Reads a file once for its hash and its encoding. That takes the whole file: one accent on the last line may decide.
 */
export async function scanFile(file: FileBytes): Promise<ScannedFile> {
  const hash = createHash('sha256');
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  let isUtf8 = true;
  let hasUtf8 = false;
  /** As UTF-16 and binary files have. */
  let hasZeroByte = false;
  let lastIsAscii = true;
  let isZip = false;
  let size = 0;
  let sample = { bytes: 1, lines: 0 };
  for await (const block of readBytes(file)) {
    hash.update(block);
    isZip ||= size === 0 && block.subarray(0, 4).toString('latin1') === ZIP_MARK;
    // Decoding is slow, so it is skipped for a block of ASCII, unless the block before may have ended within a
    // character.
    const wasAscii = lastIsAscii;
    lastIsAscii = isAscii(block);
    isUtf8 &&= (wasAscii && lastIsAscii) || continuesUtf8(utf8, block);
    hasZeroByte ||= block.includes(0);
    hasUtf8 ||= !lastIsAscii && !hasZeroByte && SURELY_UTF8.test(block.toString('latin1'));
    if (size < SAMPLED_BYTES) sample = { bytes: size + block.length, lines: sample.lines + lineEndsIn(block) };
    size += block.length;
    if (size > MAX_FILE_GB * 2 ** 30)
      throw new Refusal('bad-file', `${file.name} holds over ${MAX_FILE_GB} GB; split it`, { file: file.name });
  }
  isUtf8 &&= continuesUtf8(utf8);
  return {
    ...file,
    sha256: hash.digest('hex'),
    isUtf8,
    mixesEncodings: hasUtf8 && !isUtf8 && !hasZeroByte,
    isZip,
    lineCount: Math.round((size * sample.lines) / sample.bytes),
  };
}

export async function isPresumedWindows1252(file: ScannedFile): Promise<boolean> {
  if (file.isUtf8) return false;
  const found = getEncoding(await firstBytesOf(file), { transportLayerEncodingLabel: PRESUMED_ENCODING });
  return found === PRESUMED_ENCODING;
}

/** The file's text in pieces, with every line end as `\n`. A byte-order mark outranks `encoding`. */
export async function* readText(
  file: FileBytes & Pick<ScannedFile, 'isUtf8' | 'mixesEncodings'>,
  encoding?: string,
): AsyncGenerator<string, void> {
  if (file.mixesEncodings && !encoding) {
    throw new Refusal(
      'bad-file',
      message`${file.name} is only partly in UTF-8, so it mixes encodings or is in one such as windows-1251 or shift_jis; save it as UTF-8, or name its encoding in ${setting('encoding')}`,
      { file: file.name },
    );
  }
  const decoder = new DecodeStream({
    transportLayerEncodingLabel: encoding ?? (file.isUtf8 ? 'utf-8' : PRESUMED_ENCODING),
  });
  let pendingReturn = '';
  try {
    for await (const piece of pipeThrough(
      Readable.from(readBytes(file), { objectMode: false }),
      decoder,
    ) as AsyncIterable<string>) {
      if (piece.includes('\0')) {
        throw new Refusal(
          'bad-file',
          message`${file.name} is not a text file; save it as CSV or xlsx or, if it is UTF-16, set ${setting('encoding')}`,
          { file: file.name },
        );
      }
      // A piece may end between the two characters of a Windows line end.
      const text = pendingReturn + piece;
      pendingReturn = text.endsWith('\r') ? '\r' : '';
      yield text.includes('\r') ? text.slice(0, text.length - pendingReturn.length).replace(/\r\n?/g, '\n') : text;
    }
  } catch (error) {
    throw explain(error, file);
  }
}
