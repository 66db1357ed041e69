// Working the breaks in a browser.
import { describe, expect, test } from 'vitest';
import { all, createBooks, march } from '../support/books.js';
import { lacksBrowser, launchBrowser, visit } from '../support/browser.js';
import { until } from '../support/project.js';
import { mount } from '../support/workbench.js';

const MARKUP = '<img src=x onerror=alert(1)>';

async function atTheQueue(options, settings) {
  const books = await createBooks(settings);
  await books.pay(2, 'INV-1001,100.00', 'INV-1002,900.00', 'INV-1003,50.00', 'PAID-1,7.00');
  await books.day(
    2,
    'T1,100.00,paying inv 1001',
    'T2,500.00,first part',
    `T3,49.50,${MARKUP}`,
    'FEE-1,-1.00',
    'FEE-2,-2.00',
    'PAID-1,7.00,thank you',
  );
  const app = await mount(books, books.config, () => ({
    links: ['First', 'Second'].map((name) => ({ id: name, name, roles: ['preparer', 'approver'] })),
  }));
  const browser = await launchBrowser();
  async function as(person) {
    const page = await visit(browser, app.links[person], options);
    await page.goto(`${app.url}/breaks`);
    const [desk, dialog] = [page.getByRole('region', { name: 'Desk' }), page.getByRole('dialog')];
    const isAt = (name) => page.locator('.queue tr[aria-current]', { hasText: name }).waitFor();
    await isAt('INV-1001');
    const choose = async (label, option) => {
      await page.button(label).click();
      await page.getByRole('option', { name: option }).click();
    };
    /** Types a reason into the dialog that is open, and sends it. */
    const send = async (reason) => {
      await dialog.locator('[type=submit]:not([disabled])').waitFor();
      await dialog.getByRole('textbox').last().fill(reason);
      await page.keyboard.press('Enter');
    };
    return Object.assign(page, { desk, dialog, isAt, choose, send, press: (key) => page.keyboard.press(key) });
  }
  return { books, app, as, page: await as(0) };
}

describe.skipIf(lacksBrowser)('in a browser', () => {
  test('one key accepts the best candidate, the next break is selected, and one key undoes it', async () => {
    const { books, page } = await atTheQueue();
    await page.says('names the reference', page.desk);
    await page.expectAccessible();
    await page.press('a');
    await page.isAt('INV-1002');
    await page.says('6 breaks');
    expect(await books.matches()).toContain('manual: 1 = 2.1');
    await page.press('u');
    await page.says('8 breaks');
    expect(await all(books.client.decisions('books'))).toMatchObject([
      { action: 'match', by: 'First', state: 'undone' },
      { action: 'undo' },
    ]);
  });

  test('by keyboard alone, rows of both sides are selected with a running difference, and matched as a part payment', async () => {
    const { books, page } = await atTheQueue();
    await page.press('j');
    await page.isAt('INV-1002');
    await page.press('x');
    await page.says('−900.00', page.desk);
    await page.press('f');
    await page.keyboard.type('500');
    await page.says('first part', page.desk);
    await page.press('Tab');
    await page.press('Space');
    await page.says('−400.00', page.desk);
    await page.press('m');
    await page.says('Part payment: leave 400.00 EUR open', page.dialog);
    await page.expectAccessible();
    await page.keyboard.type('An instalment');
    await page.press('Enter');
    await page.says('Partly settled');
    await page.isAt('INV-1003');
    expect(await books.openAmounts({ search: 'INV-1002' })).toEqual(['only_ours INV-1002 400.00']);
  });

  test('a candidate of another amount asks what the difference is', async () => {
    const { books, page } = await atTheQueue();
    await page.button('INV-1003').click();
    await page.says(MARKUP, page.desk);
    await page.press('a');
    await page.choose('What is left over', 'Fee: book 0.50 EUR');
    await page.send('Bank charge');
    await page.says('Matched, and booked 0.50 EUR on');
    expect((await books.ledger()).fee).toBe('0.50');
  });

  test('a statement’s text stays text', async () => {
    const { page } = await atTheQueue();
    await page.button('INV-1003').click();
    await page.says(MARKUP, page.desk);
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('filters are in the address', async () => {
    const { page } = await atTheQueue();
    await page.getByRole('searchbox', { name: 'Filter' }).fill('fee');
    await page.says('2 breaks, 3.00 EUR');
    await page.reload();
    await page.says('2 breaks, 3.00 EUR');
  });

  test('a bulk write-off takes only the breaks whose sum was shown', async () => {
    const { books, page } = await atTheQueue();
    await page.getByRole('searchbox', { name: 'Filter' }).fill('fee');
    await page.says('2 breaks, 3.00 EUR');
    const writeOffAll = async (count) => {
      await page.button('All of these').click();
      await page.getByRole('menuitem', { name: 'Write off' }).click();
      await page.says(`${count} breaks`, page.dialog);
    };
    await writeOffAll(2);
    await books.day(3, 'FEE-3,-400.00');
    await page.send('Monthly fees');
    await page.says('no longer the rows that were shown', page.dialog);
    await page.button('Cancel').click();
    await writeOffAll(3);
    await page.dialog.getByRole('button', { name: 'Write off', exact: true }).click();
    await page.says('Wrote off 403.00 EUR.');
    await page.says('No break passes these filters');
    expect((await all(books.client.decisions('books'))).map(({ reason }) => reason)).toEqual(['Monthly fees']);
  });

  test('a write-off counts on the open day that is chosen, and so does its undoing', async () => {
    const { books, page } = await atTheQueue();
    for (const day of [3, 4]) await books.day(day);
    await books.decide('close', [], { through: march(2) });
    await page.reload();
    await page.isAt('INV-1001');
    await page.press('w');
    await page.dialog.getByLabel('Counts on').fill(march(2));
    await page.send('Insolvent');
    await page.dialog.locator('[type=date][aria-invalid]').waitFor();
    await page.dialog.getByLabel('Counts on').fill(march(3));
    await page.expectAccessible();
    await page.send('Insolvent');
    await page.says('Wrote off 100.00 EUR. It counts on 3 Mar');
    await page.button('Undo').click();
    await page.says('Undone.');
    expect((await all(books.client.decisions('books'))).slice(1)).toMatchObject([
      { action: 'write-off', effective: march(3) },
      { action: 'undo', effective: march(3) },
    ]);
  });

  test('the approver sees the day that is chosen, and the decision counts on it', async () => {
    const { books, as, page } = await atTheQueue({}, { approval: { above: { EUR: '10.00' } } });
    await books.day(3);
    await page.press('w');
    await page.dialog.getByLabel('Counts on').fill(march(2));
    await page.send('Insolvent');
    await page.says('Proposed.');
    const approver = await as(1);
    await approver.goTo('Approvals');
    await approver.says('Counts on 2 Mar');
    await approver.button('Approve').click();
    await approver.says('It counts on 2 Mar');
  });

  test('the day that was chosen is still there when the dialog is opened again', async () => {
    const { books, page } = await atTheQueue();
    await books.day(3);
    await page.press('w');
    await page.dialog.getByLabel('Counts on').fill(march(2));
    await page.press('Escape');
    await page.dialog.waitFor({ state: 'detached' });
    await page.press('w');
    expect(await page.dialog.getByLabel('Counts on').inputValue()).toBe(march(2));
  });

  test('a proposed close has its title on the left', async () => {
    const { books, page } = await atTheQueue({}, { approval: { above: { EUR: '10.00' } } });
    await books.decide('close', [], { through: march(2) });
    await page.goTo('Approvals');
    const proposal = page.getByRole('article', { name: 'Proposal' });
    const leftOf = async (text) => (await proposal.getByText(text).first().boundingBox()).x;
    expect(await leftOf('books')).toBeCloseTo(await leftOf('proposed by'), 0);
  });

  test('a search that finds nothing says what to try', async () => {
    const { page } = await atTheQueue();
    await page.press('/');
    await page.getByRole('searchbox', { name: 'A reference, an amount' }).fill('zebra');
    await page.says('No payment found. Try fewer words');
  });

  test('a break is assigned, shows under Today, and keeps a note with its evidence', async () => {
    const { page } = await atTheQueue();
    await page.press('g');
    await page.send('First');
    await page.says('Assigned 1 break.');
    await page.goTo('Today');
    await page.getByRole('link', { name: '1 break assigned to you, 100.00 EUR' }).click();
    await page.says('with First', page.desk);
    await page.press('n');
    await page.dialog
      .locator('[type=file]')
      .setInputFiles({ name: 'advice.txt', mimeType: 'text/plain', buffer: Buffer.from('paid') });
    await page.send('They say it was paid');
    const { name, content } = await page.download(page.desk.getByRole('link', { name: 'advice.txt' }));
    expect([name, String(content)]).toEqual(['advice.txt', 'paid']);
  });

  test('of two people on one break the second is told who was first, and keeps what they typed', async () => {
    const { books, as, page: first } = await atTheQueue();
    const second = await as(1);
    await second.press('w');
    await second.says('1 break', second.dialog);
    await first.press('w');
    await first.send('Insolvent');
    await first.says('Wrote off 100.00 EUR.');
    await second.send('A long explanation');
    await second.says('“First” has written it off', second.dialog);
    await second.reload();
    await second.says('That break is not in this list');
    await second.press('j');
    await second.isAt('INV-1002');
    await second.press('w');
    expect(await second.dialog.getByRole('textbox').last().inputValue()).toBe('');
    await second.button('Use what you typed before').click();
    expect(await second.dialog.getByRole('textbox').last().inputValue()).toBe('A long explanation');
    expect(await all(books.client.decisions('books'))).toHaveLength(1);
  });

  test('a search leads to a settled payment’s story and its line in the file, where it can be unmatched', async () => {
    const { books, page } = await atTheQueue();
    await page.press('/');
    await page.getByRole('searchbox', { name: 'A reference, an amount' }).fill('thank 7,00');
    await page.getByRole('link', { name: 'PAID-1' }).click();
    await page.says('matched by reference');
    await page.getByText('Line 8 in the original file').click();
    expect(await page.locator('mark').textContent()).toBe('PAID-1,7.00,thank you');
    await page.expectAccessible();
    await page.button('Unmatch').first().click();
    await page.send('Another order');
    await until(async () => (await books.matches()).length === 0);
    await page.getByRole('link', { name: 'Work on it' }).last().click();
    await page.isAt('PAID-1');
  });

  test('on a phone a break is opened and settled', async () => {
    const { books, page } = await atTheQueue({
      viewport: { width: 390, height: 780 },
      hasTouch: true,
      colorScheme: 'dark',
    });
    await page.button('INV-1001').tap();
    await page.says('names the reference', page.desk);
    await page.expectAccessible();
    await page.button('Accept').first().tap();
    await page.says('INV-1002', page.desk);
    expect(await books.matches()).toContain('manual: 1 = 2.1');
  });

  test('an error of the server is shown as one, and not as an empty queue', async () => {
    const { books, page } = await atTheQueue();
    await books.sql('alter table daybreak.queued_breaks rename to away');
    await page.reload();
    await page.says('Something went wrong on the server');
    expect(await page.getByText('No open breaks').count()).toBe(0);
    await books.sql('alter table daybreak.away rename to queued_breaks');
    await page.button('Try again').first().click();
    await page.isAt('INV-1001');
  });
});
