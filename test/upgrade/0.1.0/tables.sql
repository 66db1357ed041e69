-- The app's own tables, as they were before any job ran.
create table handled (step text not null, run text not null, item integer not null);

create table members (id integer primary key, name text not null);
insert into members select n, 'Member ' || n from generate_series(1, 24) as n;

-- Twelve in each of the slots of 3, 4 and 5 March, the first of them exactly at a window's start.
create table orders (id integer primary key, at timestamptz not null);
create index on orders (at, id);
insert into orders select n, timestamptz '2026-03-02 03:00+01' + (n - 1) * interval '2 hours' from generate_series(1, 36) as n;

create table coupons (id integer primary key, state text not null, due timestamptz not null, refunds integer not null default 0);
create index on coupons (due) where state = 'active';
insert into coupons values (1, 'active', '2026-03-01Z'), (2, 'active', '2026-03-01Z'), (3, 'used', '2026-03-01Z'), (4, 'active', '2999-01-01Z');

create table payments (id integer primary key, reference text, amount numeric, payout text, state text, at timestamptz);
create index on payments (at);
insert into payments values
  (1, 'EXACT-1', 10.00, null, 'paid', '2026-03-02 12:00Z'),
  (2, 'NEAR-1', 20.00, null, 'paid', '2026-03-02 12:00Z'),
  (3, 'TEXT-1', 30.00, null, 'paid', '2026-03-02 12:00Z'),
  (4, 'PART-1', 41.00, 'PAYOUT-1', 'paid', '2026-03-02 12:00Z'),
  (5, 'PART-2', 52.00, 'PAYOUT-1', 'paid', '2026-03-02 12:00Z'),
  (6, 'UNNAMED-1', 61.17, null, 'paid', '2026-03-02 12:00Z'),
  (7, 'SHORT-1', 70.00, null, 'paid', '2026-03-02 12:00Z'),
  (8, 'LATE-1', 80.00, null, 'paid', '2026-03-02 12:00Z'),
  (9, 'APART-1', 15.00, null, 'paid', '2026-03-02 12:00Z'),
  (10, 'TWICE-1', 11.00, null, 'paid', '2026-03-03 12:00Z'),
  (11, 'DOLLARS-1', 12.00, null, 'paid', '2026-03-03 12:00Z'),
  (12, 'CANCELLED-1', 13.00, null, 'cancelled', '2026-03-03 12:00Z'),
  (13, 'CORRECTED-1', 14.00, null, 'paid', '2026-03-04 12:00Z'),
  (14, 'EDITED-1', 16.00, null, 'paid', '2026-03-04 12:00Z'),
  (15, 'EXACT-2', 17.00, null, 'paid', '2026-03-05 12:00Z'),
  (16, 'EXACT-3', 18.00, null, 'paid', '2026-03-06 12:00Z'),
  (17, 'TRANSIT-1', 19.00, null, 'paid', '2026-03-06 12:00Z'),
  (18, 'EXACT-4', 21.00, null, 'paid', '2026-03-07 12:00Z');
