create table charges (id bigint primary key, payment_intent text not null, cents bigint not null, state text not null, created_at timestamptz not null);
insert into charges values
  (1, 'pi_1', 10000, 'paid', '2026-03-02 09:00Z'),
  (2, 'pi_2', 5000, 'paid', '2026-03-02 10:00Z'),
  (3, 'pi_2', -2000, 'refunded', '2026-03-02 11:00Z'),
  (4, 'pi_3', 3000, 'cancelled', '2026-03-02 12:00Z');
