create table card_payments (
  id integer primary key, intent text not null, kind text not null, amount numeric not null, currency text not null,
  made_at timestamptz not null
);
create index on card_payments (made_at);
insert into card_payments values
  (1, 'pi_1', 'charge', 100.00, 'EUR', '2026-03-02 10:00Z'),
  (2, 'pi_2', 'charge', 200.00, 'USD', '2026-03-03 10:00Z'),
  (3, 'pi_3', 'charge', 80.00, 'EUR', '2026-03-05 10:00Z'),
  (4, 'pi_1', 'refund', -40.00, 'EUR', '2026-03-10 10:00Z'),
  (5, 'pi_4', 'charge', 500.00, 'EUR', '2026-03-12 10:00Z'),
  (6, 'pi_2', 'refund', -50.00, 'USD', '2026-03-20 10:00Z'),
  (7, 'pi_5', 'charge', 60.00, 'EUR', '2026-03-31 10:00Z'),
  (8, 'pi_6', 'charge', 30.00, 'EUR', '2026-03-31 21:00Z');

create table invoices (
  number text primary key, customer text not null, amount numeric not null, issued_on date not null,
  paid boolean not null default false
);
create index on invoices (issued_on);
insert into invoices values
  ('INV-0989', 'Customer A', 75.00, '2026-02-10', true),
  ('INV-0990', 'Customer A', 300.00, '2026-02-12', false),
  ('INV-0991', 'Customer B', 120.00, '2026-02-25', false),
  ('INV-1001', 'Customer C', 900.00, '2026-03-03', false),
  ('INV-1002', 'Customer D', 1200.00, '2026-03-04', false),
  ('INV-1003', 'Customer A', 1000.00, '2026-03-09', false),
  ('INV-1004', 'Customer E', 750.00, '2026-03-11', false),
  ('INV-1005', 'Customer F', 640.00, '2026-03-16', false),
  ('INV-1006', 'Customer C', 250.00, '2026-03-30', false);
