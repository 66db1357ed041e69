import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import which from 'which';
import { reportAsPage } from '../../src/report/page.js';
import { onDisk } from '../../src/statements/file.js';
import { worksheetsOf } from '../../src/statements/xlsx.js';
import { all, createBooks } from '../support/books.js';

const browserProgram = ['chromium', 'chromium-browser', 'google-chrome']
  .map((name) => which.sync(name, { nothrow: true }))
  .find(Boolean);
const MARKUP = '</script><img src=x onerror=alert(1)>';

async function reportedBooks() {
  const books = await createBooks();
  await books.pay(2, 'OK,1.00', '=1+1,9.00');
  await books.day(2, 'OK,1.00', `${MARKUP},100.00`);
  return books;
}

test('in CSV and xlsx a reference stays text and an amount a number', async () => {
  const books = await reportedBooks();
  const [csv, path] = ['report.csv', 'report.xlsx'].map((name) => join(books.folder, name));
  for (const out of [csv, path]) await books.client.report('books', { out });
  expect(readFileSync(csv, 'utf8')).toContain(",'=1+1,");
  const sheets = await worksheetsOf(await onDisk({ path, name: 'report' }));
  expect(sheets.map(({ name }) => name)).toEqual(['Verdict', 'Roll-forward', 'Breaks', 'Files']);
  expect((await all(sheets[2].text())).join('')).toContain('only_ours,false,=1+1,2026-03-02,0,2,9,EUR');
});

// CI installs a browser. Elsewhere this runs if there is one.
test.runIf(browserProgram ?? process.env.CI)(
  'the page sorts and filters 100,000 breaks, and runs nothing of theirs',
  async () => {
    const books = await reportedBooks();
    const report = await books.client.report('books');
    const [, model] = report.breaks;
    for (let n = 2; n < 100_000; n++)
      report.breaks.push({ ...model, reference: `R${n}`, theirs: { ...model.theirs, amount: `${n}.00` } });
    const path = join(books.folder, 'report.html');
    writeFileSync(path, reportAsPage(report));

    const browser = await chromium.launch({ executablePath: browserProgram, args: ['--disable-quic'] });
    books.defer(() => browser.close());
    const page = await browser.newPage();
    const trouble = [];
    page
      .on('dialog', (dialog) => trouble.push(dialog))
      .on('pageerror', (error) => trouble.push(error))
      .on('request', (request) => request.url().startsWith('file:') || trouble.push(request));
    await page.goto(pathToFileURL(path).href);
    const references = () => page.locator('#breaks tbody td:nth-child(2)').allTextContents();
    expect([await page.textContent('h1'), await page.locator('svg').count()]).toEqual(['100,000 open breaks', 3]);
    expect((await references()).slice(0, 2)).toEqual(['=1+1', MARKUP]);

    for (let clicks = 0; clicks < 2; clicks++) await page.getByRole('button', { name: /^Theirs/ }).click();
    expect((await references()).slice(0, 2)).toEqual(['R99999', 'R99998']);
    await page.fill('#search', 'r1234');
    expect(await references()).toHaveLength(11);
    await page.fill('#search', '');
    await page.selectOption('#kind', 'Only in ours');
    expect([await references(), trouble]).toEqual([['=1+1'], []]);
  },
);

test('runs of other jobs, whose keys are no dates, do not disturb the report or the views', async () => {
  const books = await createBooks();
  await books.pay(2, 'A,10.00');
  await books.day(2, 'B,10.00');
  await books.sql(`with other as (insert into daybreak.jobs (app, name, kind) values ('other', 'hello', 'task') returning id)
    insert into daybreak.runs (job_id, key, revision, state, fingerprint, execution)
    select id, unnest('{one,2026-13-45}'::text[]), 1, 'finished', '', '{}' from other`);
  expect((await books.client.report('books')).breaks).toHaveLength(2);
  const since = (view, column) =>
    books.value(`select count(*)::int from daybreak.${view} where ${column} >= '2026-03-01'`);
  expect([
    await since('report_days', 'date'),
    await since('report_movements', 'date'),
    await since('report_open_rows', 'as_of'),
  ]).toEqual([1, 2, 2]);
});
