// Closing, files, runs and signing in, in a browser.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from 'daybreak-jobs/testing';
import Provider from 'oidc-provider';
import { describe, expect, test } from 'vitest';
import monthEnd from '../../examples/month-end/daybreak.config.js';
import { all, createBooks } from '../support/books.js';
import { lacksBrowser, launchBrowser, visit } from '../support/browser.js';
import { createProject, ROOT, setUpOnce, until } from '../support/project.js';
import { createShop, HEADER } from '../support/shop.js';
import { listenOnLoopback, mount } from '../support/workbench.js';

const SCREENS = ['Today', 'Breaks', 'Search', 'Approvals', 'Close', 'Files', 'Runs'];

async function exampleMonth() {
  const project = await createProject();
  cpSync(join(ROOT, 'examples/month-end'), project.folder, { recursive: true });
  await project.sql(readFileSync(join(project.folder, 'seed.sql'), 'utf8'));
  await runJob(monthEnd, 'invoices', {
    databaseUrl: project.url,
    root: project.folder,
    from: '2026-03-02',
    to: '2026-03-31',
  });
  const links = ['preparer', 'approver', 'viewer'].map((role) => ({ id: role, name: `The ${role}`, roles: [role] }));
  return mount(project, monthEnd, () => ({ links }));
}

/** Starts `daybreak ui` with a worker beside it, and returns its link. */
async function serve(project) {
  await project.worker();
  const ui = project.start('ui --port 0 --json');
  return (await until(() => JSON.parse(ui.output.stdout))).url;
}

async function send(page, reason) {
  await page.getByRole('dialog').locator('[type=submit]:not([disabled])').waitFor();
  await page.getByRole('dialog').locator('textarea').fill(reason);
  await page.keyboard.press('Enter');
}

describe.skipIf(lacksBrowser)('in a browser', { timeout: 240_000 }, () => {
  test('two people take the example month to a signed close, its report and its journal', async () => {
    const [app, browser] = [await exampleMonth(), await launchBrowser()];
    const [preparer, approver] = [await visit(browser, app.links[0]), await visit(browser, app.links[1])];
    await preparer.says('1,290.00');
    await preparer.goto(`${app.url}/breaks?job=invoices&search=INV-1005`);
    await preparer.button('Write off').click();
    await send(preparer, 'Insolvent');
    await preparer.says('Awaits approval');
    await preparer.goTo('Close');
    await preparer.says('Proposal 1 waits for approval');
    await preparer.button('Close through 31 Mar 2026').click();
    await preparer.button('Propose').click();
    await preparer.says('Nothing was closed');

    await approver.reload();
    await approver.getByRole('link', { name: '1 proposal to approve' }).click();
    await approver.says('Insolvent');
    await approver.expectAccessible();
    await approver.button('Approve').click();
    await approver.says('Approved. Wrote off 640.00 EUR.');
    await preparer.button('Propose').click();
    await preparer.says('Another person must approve it.');

    await approver.goTo('Close');
    await approver.button('Approve…').click();
    await approver.button('Sign and close').click();
    await approver.says('Signed by The preparer, approved by The approver');
    expect(await approver.locator('.proof tr').allInnerTexts()).toEqual(
      expect.arrayContaining([
        'Balance in the books\t11,160.00 EUR',
        'Write-off\t−640.00 EUR',
        'Unexplained\t0.00 EUR',
      ]),
    );
    expect(String((await approver.download(approver.button('Report, as a page'))).content)).toContain(
      'This period is closed',
    );
    expect(String((await approver.download(approver.button('Journal, as CSV'))).content)).toContain(
      ',6800,640.00,,EUR,',
    );
  });

  test('every screen is accessible in light and in dark, and on a phone, and offers a viewer nothing to change', async () => {
    const [app, browser] = [await exampleMonth(), await launchBrowser()];
    for (const options of [{}, { colorScheme: 'dark' }, { viewport: { width: 360, height: 740 } }]) {
      const page = await visit(browser, app.links[2], options);
      await page.goto(`${app.url}/?job=invoices`);
      for (const screen of SCREENS) {
        await page.goTo(screen);
        await page.getByRole('heading', { level: 1, name: screen }).waitFor();
        await page.expectAccessible();
        expect(await page.button(/Write off|Upload|Withdraw|Close through|Run…|Journal/).count()).toBe(0);
      }
    }
  });

  test('somebody who is not signed in is told so', async () => {
    const books = await createBooks();
    const app = await mount(books, books.config, () => ({ links: [{ id: 'viewer', roles: ['viewer'] }] }));
    const stranger = await visit(await launchBrowser(), app.url);
    await stranger.says('You are not signed in');
    await stranger.expectAccessible();
  });

  test('a missing statement shows on the calendar, a bad upload explains itself, and a good one fills the gap', async () => {
    const shop = await createShop();
    await shop.pay('2026-03-03', 'A,1.00,EUR');
    shop.settle('2026-03-02', 'BAD,one,EUR', 'X,5.00,EUR');
    shop.settle('2026-03-04');
    for (const day of ['02', '04']) await shop.run(`run settlement --date 2026-03-${day}`);
    const page = await visit(await launchBrowser(), await serve(shop));
    await page.getByRole('link', { name: 'Late files' }).click();
    await page.says('1 day missing');
    await page.says('BAD,one,EUR');

    await page.button('Upload a statement').click();
    await page.getByLabel('The business day').fill('2026-03-03');
    const choose = (name, text) =>
      page.locator('[type=file]').setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
    await choose('wrong.csv', 'name,town\nA,B\n');
    await page.says('wrong.csv', page.getByRole('alert'));
    await choose('right.csv', `${HEADER}\nA,1.00,EUR\n`);
    await page.says('1.00 EUR', page.getByRole('dialog'));
    await page.expectAccessible();
    await page.button('Take it in').click();
    await page.getByRole('row', { name: /right\.csv.*Counted/ }).waitFor();
    await page.getByTitle('3 Mar 2026: Covered').waitFor();
    await until(async () => (await shop.json('matches settlement')).length === 1);

    await page.button(/Withdraw .*right\.csv/).click();
    await send(page, 'Another company');
    await page.says('1 day missing');
    await page.button('No statement is owed').click();
    await send(page, 'A bank holiday');
    await page.getByTitle('3 Mar 2026: Covered').waitFor();
  });

  describe('an operator', () => {
    let project, link;

    setUpOnce(async () => {
      project = await createProject();
      await project.sql(
        'create table items (id integer primary key, fails boolean); insert into items values (1, false), (2, true)',
      );
      project.write(
        'daybreak.config.js',
        `import { batch, defineConfig, task } from 'daybreak-jobs';
      import { boolean, integer, pgTable } from 'drizzle-orm/pg-core';
      const items = pgTable('items', { id: integer(), fails: boolean() });
      const check = (item) => { if (item.fails) throw new Error('It has no address'); return item; };
      export default defineConfig({ name: '${project.name}', ui: { temporalUrl: 'https://temporal.example' }, jobs: {
        mail: batch({ read: { table: items, key: items.id }, process: check, write: () => {}, skipLimit: 1 }),
        slow: task({ run: ({ signal }) => new Promise((_, reject) => signal.addEventListener('abort', reject)) }),
        yearly: task({ schedule: { cron: '0 6 1 7 *' }, run: () => {} }) } });`,
      );
      link = await serve(project);
    });

    const open = async () => visit(await launchBrowser(), link);
    const start = async (page, job) => {
      await page.getByRole('link', { name: job }).click();
      await page.button('Run…').click();
      await page.getByLabel('A name for the run').fill('first');
      await page.button('Start').click();
    };

    test('runs a job, and retries what it set aside', async () => {
      const page = await open();
      await start(page, 'mail');
      await page.says('It has no address');
      await page.getByText('finished, 1 set aside').click();
      expect(await page.getByRole('link', { name: 'in Temporal' }).getAttribute('href')).toBe(
        `https://temporal.example/namespaces/default/workflows/${project.name}%2Fmail%2Ffirst`,
      );
      await page.expectAccessible();
      await project.sql('update items set fails = false');
      await page.button('Retry them').click();
      await page.says('Nothing is set aside.');
    });

    test('cancels a run, and runs it again', async () => {
      const page = await open();
      await start(page, 'slow');
      await page.getByRole('progressbar').waitFor();
      await page.button('Cancel the run').click();
      await page.button('Run it again').click();
      await page.getByRole('progressbar').waitFor();
      await page.button('Cancel the run').click();
      await page.button('Run it again').waitFor();
    });

    test('pauses a schedule', async () => {
      const page = await open();
      await page.getByRole('link', { name: 'yearly' }).click();
      await page.says(/^1 Jul 20/);
      await page.button('Pause').click();
      await page.button('Resume').waitFor();
      expect((await project.json('status')).jobs[2].paused).toBe(true);
    });
  });

  test('OpenID Connect signs a person in where they were going, and lets nobody in without a role', async () => {
    const books = await createBooks();
    await books.day(2, 'X,1.00');
    const { server, origin: issuer } = await listenOnLoopback();
    const app = await mount(books, books.config, (url) => {
      const provider = new Provider(issuer, {
        clients: [{ client_id: 'daybreak', client_secret: 'secret', redirect_uris: [`${url}/sign-in/callback`] }],
        claims: { openid: ['sub'], profile: ['name', 'groups'] },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, name: `The ${sub}`, groups: [sub] }) }),
      });
      // Its own login page would fetch a font from elsewhere.
      provider.use(
        async (context, next) => (await next(), context.set('content-security-policy', "default-src 'self'")),
      );
      server.on('request', provider.callback());
      const roles = ({ groups }) => (groups.includes('clerk') ? ['preparer'] : []);
      return { oidc: { issuer, clientId: 'daybreak', clientSecret: 'secret', cookieSecret: 'c'.repeat(32), roles } };
    });
    const browser = await launchBrowser();
    async function signIn(login) {
      const page = await (await browser.newContext()).newPage();
      await page.goto(`${app.url}/breaks?search=X`);
      await page.locator('[name=login]').fill(login);
      await page.locator('[name=password]').fill('any');
      for (const name of ['Sign-in', 'Continue']) await page.getByRole('button', { name }).click();
      return page;
    }
    await (await signIn('guest')).getByText('The guest has no role').waitFor();
    const page = await signIn('clerk');
    await page.getByRole('button', { name: 'Write off' }).click();
    expect(page.url()).toContain('/finance/breaks?search=X');
    await send(page, 'Small');
    await page.getByText('Wrote off').waitFor();
    expect(await all(books.client.decisions('books'))).toMatchObject([
      { by: 'The clerk', login: 'clerk', identity: 'host' },
    ]);
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByText('You are not signed in').waitFor();
    expect((await fetch(`${app.url}/sign-in/callback?code=a&state=b`)).status).toBe(403);
  });
});
