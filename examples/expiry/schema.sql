create table coupons (code text primary key, customer_id integer not null, state text not null, expires_at timestamptz not null);
create index on coupons (expires_at) where state = 'active';

create table lockers (id integer primary key, is_free boolean not null);
create table holds (parcel text primary key, locker_id integer not null, collect_by timestamptz not null, ended_at timestamptz);
create index on holds (collect_by) where ended_at is null;

create table stock (sku text primary key, available integer not null);
create table orders (id integer primary key, sku text not null, quantity integer not null, state text not null, created_at timestamptz not null);
create index on orders (created_at) where state = 'unpaid';

create table sessions (id bigint primary key, seen_at timestamptz not null);
create index on sessions (seen_at);
