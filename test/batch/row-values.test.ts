import { drizzle } from 'drizzle-orm/node-postgres';
import * as pg from 'drizzle-orm/pg-core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createClub } from '../support/members.js';

async function rowsSeen(club, table, options = {}, id = 'a') {
  const chunks = [];
  await club.runBatch({ read: { table, key: table.id }, write: (items) => chunks.push(items), ...options }, { id });
  return chunks;
}

// Each is a column as Drizzle declares it, its type in the database, and a value.
const TYPES = [
  [pg.smallint(), 'smallint', `-3`],
  [pg.bigint({ mode: 'bigint' }), 'bigint', `9007199254740993`],
  [pg.bigint({ mode: 'number' }), 'positive', `7`],
  [pg.numeric(), 'numeric(9, 2)', `1.5`],
  [pg.doublePrecision(), 'float8', `0.1`],
  [pg.boolean(), 'boolean', `false`],
  [pg.char(), 'char(5)', `'a'`],
  [pg.text(), 'text', `''`],
  [pg.text(), 'text', `'a longer text, with 😀'`],
  [pg.text(), 'mood', `'glad'`],
  [pg.uuid(), 'uuid', `md5('')::uuid`],
  [pg.inet(), 'inet', `'10.0.0.1'`],
  [pg.json(), 'json', `'{"a": [1, null]}'`],
  [pg.jsonb(), 'jsonb', `'null'`],
  [pg.date(), 'date', `'2026-03-02'`],
  [pg.time(), 'time', `'12:00:01'`],
  [pg.interval(), 'interval', `'1 day 2 hours'`],
  [pg.timestamp(), 'timestamp', `'2026-03-02 12:00:00.123456'`],
  [pg.timestamp({ withTimezone: true, mode: 'string' }), 'timestamptz', `'2026-03-02 12:00Z'`],
  [pg.point(), 'point', `'(1,2)'`],
  [pg.text().array(), 'text[]', `array['a,b', null, 'NULL']`],
  [pg.integer().array().array(), 'integer[]', `'{{1},{2}}'`],
  [pg.numeric().array(), 'numeric[]', `'{0.10}'`],
  [pg.date().array(), 'date[]', `'{2026-03-02}'`],
  [pg.interval().array(), 'interval[]', `'{"1 day"}'`],
  [pg.timestamp({ mode: 'string' }).array(), 'timestamp[]', `'{2026-03-02}'`],
  [pg.timestamp({ withTimezone: true }).array(), 'timestamptz[]', `'{2026-03-02}'`],
  [pg.customType({ dataType: () => 'bytea' })(), 'bytea', `'\\x001f'`],
  [pg.customType({ dataType: () => 'pair' })(), 'pair', `row(null, null)`],
  // More than one call of a PostgreSQL function can take.
  ...Array.from({ length: 80 }, (_, n) => [pg.integer(), 'integer', `${n}`]),
];

test("a row is what Drizzle's own select gives, for every type and for null", async () => {
  const club = await createClub(0);
  await club.sql(`create domain positive as bigint; create type mood as enum ('glad'); create type pair as (a int, b int);
    create table samples (id integer primary key, ${TYPES.map(([, type], n) => `c${n} ${type}`)});
    insert into samples values (1, ${TYPES.map(([, , value]) => value)}); insert into samples values (2)`);
  const samples = pg.pgTable('samples', {
    id: pg.integer(),
    ...Object.fromEntries(TYPES.map(([column], n) => [`c${n}`, column])),
  });
  const db = drizzle(club.url);
  club.defer(() => db.$client.end());
  expect((await rowsSeen(club, samples)).flat()).toEqual(await db.select().from(samples).orderBy(samples.id));
});

test('no text can be taken for the end of a value, or for null', async () => {
  const club = await createClub(0);
  await club.sql('create table notes (id text collate "C" primary key, one text, other text)');
  const notes = pg.pgTable('notes', { id: pg.text(), one: pg.text(), other: pg.text() });
  const awkward = fc.string({ unit: fc.constantFrom('\x1f', '=', '-', 'a'), maxLength: 3 });
  const note = fc.record(
    { id: awkward, one: fc.option(awkward), other: fc.option(awkward) },
    { noNullPrototype: true },
  );
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(note, { selector: ({ id }) => id, maxLength: 4 }), async (rows) => {
      await club.sql('truncate notes');
      await club.sql('insert into notes select * from json_populate_recordset(null::notes, $1)', [
        JSON.stringify(rows),
      ]);
      const seen = await rowsSeen(club, notes, { chunkSize: 1 }, `${++run}`);
      expect(seen.flat()).toEqual(rows.toSorted((a, b) => (a.id < b.id ? -1 : 1)));
    }),
    { numRuns: 20, examples: [[[{ id: 'a', one: 'a\x1f', other: null }]]] },
  );
});

test('a page ends early where rows are large, and none is missed', async () => {
  const club = await createClub(0);
  await club.sql(`create table scans (id integer primary key, page text);
    insert into scans select n, repeat('x', 6000000) from generate_series(1, 5) as n`);
  const scans = pg.pgTable('scans', { id: pg.integer(), page: pg.text() });
  expect(await rowsSeen(club, scans, { process: ({ id }) => id, chunkSize: 100 })).toEqual([
    [1, 2, 3],
    [4, 5],
  ]);
});

test('what process changes inside a row is gone when the chunk is tried again', async () => {
  const club = await createClub(0);
  await club.sql(`create table carts (id integer primary key, state jsonb);
    insert into carts select n, '{"visits": 0}' from generate_series(1, 3) as n`);
  const carts = pg.pgTable('carts', { id: pg.integer(), state: pg.jsonb() });
  function process({ id, state }) {
    if (id === 3) throw new Error('bad');
    return (state.visits += 1);
  }
  expect((await rowsSeen(club, carts, { process, skipLimit: 1 })).flat()).toEqual([1, 1]);
});
