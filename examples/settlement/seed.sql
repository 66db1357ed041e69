set client_min_messages = warning;
create schema if not exists example_shop;
create table if not exists example_shop.payments (
  id bigint primary key,
  reference text not null,
  amount numeric not null,
  currency text not null,
  captured_at timestamptz not null
);
create index if not exists payments_captured_at on example_shop.payments (captured_at);

insert into example_shop.payments values
  (1, 'ORD-1001', 49.90, 'EUR', '2026-03-02 00:05+01'),
  (2, 'ORD-1002', 120.00, 'EUR', '2026-03-02 09:12+01'),
  (3, 'ORD-1003', 1250.00, 'EUR', '2026-03-02 10:40+01'),
  (4, 'ORD-1004', 4800, 'JPY', '2026-03-02 11:02+01'),
  (5, 'ORD-1002', -20.00, 'EUR', '2026-03-02 14:30+01'),
  (6, 'ORD-1005', 75.00, 'EUR', '2026-03-02 16:45+01'),
  (7, 'ORD-1006', 310.25, 'USD', '2026-03-02 19:20+01'),
  (8, 'ORD-1007', 15.00, 'EUR', '2026-03-02 23:58+01'),
  (9, 'ORD-1008', 64.00, 'EUR', '2026-03-03 08:15+01')
on conflict do nothing;
