import { setTimeout as delay } from 'node:timers/promises';

export const EXPIRE_ALL = `update coupons set state = 'expired', changed_at = clock_timestamp() where state = 'active' and expires_at <= now()`;

export async function valueOf({ db }, text) {
  return (await db.query({ text, rowMode: 'array' })).rows[0][0];
}

/** A fresh table. `deadline` is SQL, and may use the row's number `n`. */
export async function issueCoupons({ db }, count, deadline) {
  await db.query(`drop table if exists coupons;
    create table coupons (id bigint not null, state text not null, expires_at timestamptz not null, changed_at timestamptz);
    insert into coupons select n, 'active', ${deadline} from generate_series(1, ${count}) as n;
    alter table coupons add primary key (id); create index on coupons (expires_at) where state = 'active'`);
  await db.query('vacuum analyze coupons');
  await db.query('checkpoint');
}

export async function untilNoneIsActive(stack, among = 'true') {
  while (await valueOf(stack, `select exists (select from coupons where state = 'active' and ${among})`))
    await delay(100);
}
