import { batch } from 'daybreak-jobs';

/** Plain SQL and a `pg` client, with no Drizzle. It waits until the month is billed. */
export const revenue = batch({
  schedule: { cron: '0 5 1 * *' },
  needs: ['monthlyBilling'],
  read: {
    query: ({ date }) => ({
      text: 'select plan, sum(cents) as cents from invoices join customers on id = customer_id where month = $1 group by plan',
      values: [date],
    }),
  },
  write: async (totals, { client, date }) => {
    for (const { plan, cents } of totals)
      await client.query('insert into revenue (month, plan, cents) values ($1, $2, $3)', [date, plan, cents]);
  },
});
