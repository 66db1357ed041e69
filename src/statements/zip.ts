// The zip container, which holds both a bundle of statements and the parts of an xlsx workbook.
import { crc32 } from 'node:zlib';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { messageOf, Refusal } from '../base/errors.js';
import { type FileLocation, isStoredPlainly, readBytes } from './file.js';

const MOST_MEMBERS = 10_000;
/** A zip is read from its end, so one that is itself packed has to be held in memory. */
const LARGEST_PACKED_ZIP_MB = 32;
const LONGEST_NAME = 200;

export interface ZipMember extends Required<FileLocation> {
  /** Its path within the zip. */
  member: string;
  /** Once unpacked. The library fails a member that unpacks to more than it declares. */
  size: number;
}

function explain(error: unknown, name: string): Refusal {
  if (error instanceof Refusal) return error;
  const finding = `is a damaged or cut-off zip file or workbook (${messageOf(error)})`;
  return new Refusal('bad-file', `${name} ${finding}; fetch it again`, { file: name });
}

async function wholeOf(file: FileLocation): Promise<Buffer> {
  const blocks: Buffer[] = [];
  let size = 0;
  for await (const block of readBytes(file)) {
    if ((size += block.length) > LARGEST_PACKED_ZIP_MB * 2 ** 20)
      throw new Refusal(
        'bad-file',
        `${file.name} is a workbook or zip of over ${LARGEST_PACKED_ZIP_MB} MB within an archive; unpack it first`,
        { file: file.name },
      );
    blocks.push(block);
  }
  return Buffer.concat(blocks);
}

async function* unpack(open: () => Promise<ZipFile>, entry: Entry, name: string): AsyncGenerator<Buffer, void> {
  if (!entry.canDecodeFileData()) {
    const finding = entry.isEncrypted() ? 'is protected by a password' : 'is packed by an unusual method';
    throw new Refusal('bad-file', `${name} ${finding}; unpack it first`, { file: name });
  }
  let zip: ZipFile | undefined;
  try {
    zip = await open();
    let checksum = 0;
    for await (const block of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      checksum = crc32(block, checksum);
      yield block;
    }
    // The library leaves this check to its caller.
    if (checksum !== entry.crc32) throw new Error('a checksum is wrong');
  } catch (error) {
    throw explain(error, name);
  } finally {
    zip?.close();
  }
}

/** The files in a zip. Nothing stays open: each reading of a member opens the zip again. */
export async function membersOf(file: FileLocation): Promise<ZipMember[]> {
  const bytes = (await isStoredPlainly(file)) ? undefined : await wholeOf(file);
  const open = (): Promise<ZipFile> =>
    bytes ? yauzl.fromBufferPromise(bytes) : yauzl.openPromise(file.path, { autoClose: false });
  const members: ZipMember[] = [];
  let zip: ZipFile | undefined;
  try {
    zip = await open();
    if (zip.entryCount > MOST_MEMBERS)
      throw new Refusal('bad-file', `${file.name} holds over ${MOST_MEMBERS} files; split it`, { file: file.name });
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith('/')) continue;
      const member = entry.fileName.replace(/\p{Cc}/gu, ' ').slice(-LONGEST_NAME);
      const name = `${file.name}/${member}`;
      const unpacked = (): AsyncGenerator<Buffer, void> => unpack(open, entry, name);
      members.push({ path: file.path, name, member, size: entry.uncompressedSize, unpacked });
    }
  } catch (error) {
    throw explain(error, file.name);
  } finally {
    zip?.close();
  }
  return members;
}
