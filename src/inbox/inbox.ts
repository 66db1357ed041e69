// Where files are delivered: a folder, a bucket, a server. An inbox only lists and reads, and never changes anything.

export interface InboxFile {
  /** Its path, spelled from the same starting point as the pattern that found it, with `/` between folders. */
  name: string;
  /** In bytes. */
  size: number;
  /** When it was last written, in milliseconds since the epoch, by the inbox's own clock. */
  changedAt: number;
  /** Changes whenever the file is written. */
  stamp: string;
  /** It is a link that leads nowhere. */
  isDangling?: boolean;
}

/**
 * A wrong key, a missing folder and their like are a `Refusal` of one sentence, with no secret in it. Anything that
 * may pass, such as a cut connection, is a `Failure`, and the caller connects again.
 */
export interface InboxConnection {
  /** The files that a glob matches, in any letter case. */
  list: (pattern: string) => Promise<InboxFile[]>;
  /** The file as it is now, or undefined if there is none of that very name. */
  stat: (name: string) => Promise<InboxFile | undefined>;
  /** Its bytes, in pieces. A transfer that is cut short throws. */
  read: (file: InboxFile) => AsyncIterable<Buffer>;
  /** Never throws. */
  close: () => Promise<void>;
}

export interface Inbox {
  /** Says where it is, with no secret, such as `s3://reports` or `sftp://daybreak@bank.example:22`. */
  origin: string;
  /** A file is listed only once it is whole, as in an object store. */
  listsOnlyWholeFiles: boolean;
  /** `signal` ends the connection and whatever is under way on it. */
  connect: (signal: AbortSignal) => Promise<InboxConnection>;
}
