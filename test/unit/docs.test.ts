// Keeps the manual in step with the program, and its links unbroken.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../dist/cli/program.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const proseOf = (page) => readFileSync(join(ROOT, page), 'utf8').replace(/^ *```[^]*?^ *```$/gm, '');
const capturesOf = (text, pattern) => [...text.matchAll(pattern)].map(([, capture]) => capture);

/** A heading's anchor, as GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .replace(/\]\([^)]*\)/g, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

/** The text under each heading, by anchor. GitHub numbers the repeats of a heading: `run`, `run-1`, `run-2`. */
function sectionsOf(page) {
  const sections = new Map();
  const [, ...parts] = proseOf(page).split(/^#+ /m);
  for (const section of parts) {
    const plain = anchorOf(section.split('\n')[0]);
    let anchor = plain;
    for (let repeat = 1; sections.has(anchor); repeat++) anchor = `${plain}-${repeat}`;
    sections.set(anchor, section);
  }
  return sections;
}

describe('the command reference', () => {
  const PAGE = 'docs/reference/commands.md';
  const sections = sectionsOf(PAGE);
  const flagsIn = (text) => capturesOf(text, /(--[a-z][a-z-]*)/g);

  /** Adds the shared flags that a text refers to, as `[READ FLAGS]` or as `[row flags](#row-flags)`. */
  function withSharedFlags(text) {
    const groups = capturesOf(text, /\[(\w+ flags|filters)\]/gi).map((name) => sections.get(anchorOf(name)));
    return [text, ...groups.map(withSharedFlags)].join('\n');
  }

  /** A command has either a section of its own or a row of a table. */
  function entryOf(name) {
    const usage = new RegExp(`^\\| (?:\`[^\`]*\`, )*\`daybreak ${name}[ \`].*`, 'm');
    return usage.exec(proseOf(PAGE))?.[0] ?? sections.get(name);
  }

  const commands = createProgram({}, () => undefined).commands.map((command) => [command.name(), command]);

  test.each(commands)('has `%s` and each of its flags', (name, command) => {
    expect(entryOf(name), `${PAGE} lacks the command`).toBeDefined();
    const documented = flagsIn(withSharedFlags(entryOf(name)) + sections.get('common-flags'));
    const inHelp = capturesOf(command.helpInformation(), /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
    expect(inHelp).toContain('--help');
    expect(inHelp.filter((flag) => !documented.includes(flag))).toEqual([]);
  });
});

describe('every relative link leads somewhere', () => {
  function isBroken(page, link) {
    const [path, anchor] = decodeURI(link).split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    if (!anchor || !target.endsWith('.md')) return false;
    return !sectionsOf(target).has(anchor) && !proseOf(target).includes(`id="${anchor}"`);
  }

  test.each(['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...globSync('docs/**/*.md', { cwd: ROOT })])(
    'in %s',
    (page) => {
      const withoutCode = proseOf(page).replace(/`[^`\n]*`/g, '');
      const links = capturesOf(withoutCode, /(?:\]\(|\b(?:src|href)=")([^)"\s]+)/g);
      expect(links.filter((link) => !/^[a-z]+:/.test(link) && isBroken(page, link))).toEqual([]);
    },
  );
});
