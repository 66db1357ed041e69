// Takes each new file of a source, once it is whole.
import { setTimeout as delay } from 'node:timers/promises';
import { InputChanged, Refusal } from '../../base/errors.js';
import type { CalendarDate } from '../../calendar/dates.js';
import type { Slice } from '../../engine/chunks.js';
import type { InboxConnection } from '../../inbox/inbox.js';
import { type UseInbox, withInbox } from '../../inbox/reconnecting.js';
import type { ReconcileContext } from '../context.js';
import type { JobRecord } from '../record.js';
import type { FilesSource, StatementSource } from '../source-settings.js';
import { keepDelivery } from './keep.js';
import {
  inboxOf,
  isTaken,
  latestByName,
  type Look,
  type Looking,
  lookInto,
  type NewFile,
  stillBeingWritten,
} from './look.js';
import { quietStillNeeded } from './quiet.js';

async function* wholeBytesOf(inbox: InboxConnection, file: NewFile): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const piece of inbox.read(file)) {
    size += piece.length;
    yield piece;
  }
  // It may have been archived by now.
  const { stamp } = (await inbox.stat(file.name)) ?? file;
  if (size === file.size && stamp === file.stamp) return;
  throw new InputChanged(
    `${file.name} changed while it was being taken, so nothing was published; run it again once the file is whole`,
    { file: file.name },
  );
}

interface Taking {
  context: ReconcileContext;
  record: JobRecord;
  source: StatementSource;
  use: UseInbox;
  takenFor?: CalendarDate;
}

function takeFile(
  { context, record, source, use, takenFor }: Taking,
  file: NewFile,
  opensDay?: CalendarDate,
): Promise<void> {
  const { name, namedDate, stamp } = file;
  const about = { name, namedDate, stamp, opensDay, takenFor, source, origin: inboxOf(context.job, source).origin };
  const [keepsDay, known] = ['literal' in source && source.literal, latestByName(record, source).get(name)];
  return use((inbox) => keepDelivery(context, { ...about, keepsDay, known, read: () => wholeBytesOf(inbox, file) }));
}

/** `isDone` is false if the slice ended first. */
export function takeFiles(
  context: ReconcileContext,
  slice: Slice,
  record: JobRecord,
  source: FilesSource,
  looking: Looking,
): Promise<Look & { isDone: boolean }> {
  return withInbox(inboxOf(context.job, source), slice.signal, async (use) => {
    const look = await use((inbox) => lookInto(inbox, record, source, looking));
    const waits = look.found.map((file) => quietStillNeeded(source, file, !looking.vouches));
    const longest = waits.reduce((most: number, wait = 0) => Math.max(most, wait), 0);
    if (longest > 0) await delay(longest, undefined, { signal: slice.signal });

    let taken = 0;
    for (const [index, file] of look.found.entries()) {
      const wait = waits[index];
      const isQuiet =
        wait === 0 || (wait !== undefined && (await use((inbox) => inbox.stat(file.name)))?.stamp === file.stamp);
      if (!isQuiet) look.waiting.push(stillBeingWritten(source, file));
      else if (taken++ > 0 && slice.isOver()) return { ...look, isDone: false };
      else await takeFile({ context, record, source, use, takenFor: looking.dates.at(-1) }, file);
    }
    return { ...look, isDone: true };
  });
}

/** Takes the file that a source's `opening` names, unless the one that was refused is still there. */
export function takeOpeningFile(
  context: ReconcileContext,
  slice: Slice,
  record: JobRecord,
  { source, path, firstDay }: { source: StatementSource; path: string; firstDay: CalendarDate },
): Promise<void> {
  return withInbox(inboxOf(context.job, source), slice.signal, async (use) => {
    const file = await use((inbox) => inbox.stat(path));
    if (!file || file.isDangling)
      throw new Refusal('missing-file', `${source.setting}.opening: there is no file ${path}; put it there`, {
        file: path,
      });
    if (!isTaken(latestByName(record, source).get(path), file))
      await takeFile({ context, record, source, use }, { ...file, isWhole: true }, firstDay);
  });
}
