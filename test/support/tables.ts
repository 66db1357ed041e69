import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { inspectFile } from '../../src/statements/inspect.js';
import { readOptions } from '../../src/statements/options.js';

const folder = mkdtempSync(join(tmpdir(), 'daybreak-csv-'));
afterAll(() => rmSync(folder, { recursive: true }));

export function inspectBytes(bytes, options = {}) {
  writeFileSync(join(folder, 'input.csv'), bytes);
  return inspectFile(join(folder, 'input.csv'), readOptions.parse(options));
}

export function inspectLines(lines, options = {}) {
  return inspectBytes(`${lines.join('\n')}\n`, options);
}

/** A file that is read must also be read the same under the settings that `inspect` prints for it. */
export async function checkCase({ file, gives, refuses, options, encoding = 'utf8', newline = '\n', isUnended }) {
  const text = file.map((line) => line + newline).join('');
  const bytes = Buffer.from(isUnended ? text.slice(0, -newline.length) : text, encoding);
  if (refuses) return expect(inspectBytes(bytes, options)).rejects.toThrow(refuses);
  const found = await inspectBytes(bytes, options);
  expect(found).toMatchObject(gives);
  const { entries, net, balanced, firstLines, rejected } = found;
  const pinned = await inspectBytes(bytes, { ...options, ...found.settings });
  expect(pinned).toMatchObject({ entries, net, balanced, firstLines, rejected });
}
