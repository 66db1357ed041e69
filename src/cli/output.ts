import { once } from 'node:events';
import Table from 'cli-table3';

/** A remark for the person at the terminal, kept out of the command's result. */
export function tell(message: string): void {
  process.stderr.write(`${message}\n`);
}

export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function toJson(document: unknown, indent?: number): string {
  return JSON.stringify(document, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value), indent);
}

export function printJson(document: unknown): Promise<void> {
  return write(`${toJson(document, 2)}\n`);
}

export function printParagraphs(paragraphs: (string | false | undefined)[]): Promise<void> {
  return write(`${paragraphs.filter(Boolean).join('\n\n')}\n`);
}

/** Keeps a user's text from moving the cursor or setting colours. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

const NO_LINES = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((name) => [name, '']),
);

/** A heading that starts with `>` has its column aligned to the right. */
export function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const drawn = new Table({
    head: headings.map((heading) => heading.replace(/^>/, '')),
    colAligns: headings.map((heading) => (heading.startsWith('>') ? 'right' : 'left')),
    chars: { ...NO_LINES, middle: ' ' },
    style: { head: [], border: [], 'padding-left': 2, 'padding-right': 0 },
  });
  drawn.push(...rows.map((row) => row.map(printable)));
  return drawn.toString().replace(/ +$/gm, '');
}

/** Whether standard error is a production log, where no row may appear, and not a person's screen. */
export function isUnattended(): boolean {
  return process.env['NODE_ENV'] === 'production' && !process.stderr.isTTY;
}
