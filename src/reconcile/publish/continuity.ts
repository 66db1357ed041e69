import { sql } from 'drizzle-orm';
import { isBusinessDay } from '../../calendar/business-days.js';
import { addDays, datesFrom } from '../../calendar/dates.js';
import { type Queryable, rowsOf } from '../../db/database.js';
import { movements, type SourceFacts, sources } from '../../db/schema/reconcile.js';
import { Refusal } from '../../base/errors.js';
import { data, message, setting } from '../../base/message.js';
import type { Day } from '../day.js';
import { type ReconcileJob, SIDES } from '../definition.js';
import { sourceOfRow, sourcesInChain } from '../rows.js';

/** How many of the latest files are searched for an account's last balance. */
const FILES_LOOKED_BACK = 200;

type Section = SourceFacts['sections'][number];

const accountOf = ({ account, currency }: Section): string => `${account} ${currency}`;

/** The statements that no other of them follows. If they end where they began, that could be any of them. */
function lastOf<Statement extends Section>(statements: Statement[]): Statement[] {
  const surplus = new Map<string | undefined, number>();
  // Files that overlap have the same statement twice.
  for (const { opening, closing } of new Map(
    statements.map((one) => [`${one.id} ${one.opening} ${one.closing}`, one]),
  ).values()) {
    surplus.set(closing, (surplus.get(closing) ?? 0) + 1);
    surplus.set(opening, (surplus.get(opening) ?? 0) - 1);
  }
  const last = statements.filter(({ closing }) => (surplus.get(closing) ?? 0) > 0);
  return last.length ? last : statements;
}

/** Refuses a file whose first statement of an account does not follow on from the one just before it, as one between them is lost. */
export async function checkContinuity(db: Queryable, job: ReconcileJob, day: Day): Promise<void> {
  const before = day.chain.at(-2)?.date;
  for (const side of SIDES) {
    const definition = job[side];
    const own = day.sources.filter(
      (source) => source.side === side && source.facts?.sections.some(({ opening }) => opening),
    );
    if (!('files' in definition) || !definition.checkBalances || own.length === 0) continue;
    // A file that is known to be lacking explains a jump, and must not stop the days after it.
    if (
      before &&
      datesFrom(addDays(before, 1), addDays(day.date, -1)).some((date) => isBusinessDay(job.calendar, date))
    )
      continue;

    const earlier = await rowsOf<{ id: number; name: string; date: string; sections: Section[] }>(
      db,
      sql`select id, name, to_char(date, 'YYYY-MM-DD') as date, facts -> 'sections' as sections from ${sources} where id = any(${sourcesInChain(day, sql`s.side = ${side} and s.facts is not null`)})
          order by 3 desc, name desc limit ${FILES_LOOKED_BACK + own.length}`,
    );
    const overlapping = await rowsOf<{ id: number }>(
      db,
      sql`select distinct ${sourceOfRow(sql`row_id`)} as id from ${movements} where run_id = ${day.run.id} and type = 'repeated'`,
    );
    const begun = new Set(
      earlier
        .filter(({ id }) => !own.some((source) => source.id === id))
        .flatMap(({ sections }) => sections.filter(({ closing }) => closing).map(accountOf)),
    );

    for (const { id, name, date, runId, facts } of own) {
      const firsts = new Map((facts?.sections ?? []).toReversed().map((section) => [accountOf(section), section]));
      for (const [account, { opening }] of firsts) {
        const others = earlier
          .filter((file) => file.id !== id)
          .flatMap((file) =>
            file.sections
              .filter((one) => accountOf(one) === account)
              .map((one) => ({ ...one, name: file.name, date: file.date }))
              .reverse(),
          );
        const dayBefore = others.find((one) => one.date < date && one.closing)?.date;
        const justBefore = [
          ...others.filter((one) => one.date === date),
          ...lastOf(others.filter((one) => one.date === dayBefore)),
        ];
        // Within a day the files may come in any order, and a file of several days may list the newest first.
        const inOwnFile = (facts?.sections ?? []).filter((one) => accountOf(one) === account).map((one) => one.opening);
        if (
          !opening ||
          overlapping.some((one) => one.id === id) ||
          justBefore.some(({ closing }) => inOwnFile.includes(closing))
        )
          continue;
        if (begun.has(account) && runId === day.run.id && justBefore[0]) {
          throw new Refusal(
            'not-proved',
            message`${name} opens at ${data(opening)}, but ${justBefore[0].name} closed that account at ${data(justBefore[0].closing ?? '')}, so a statement between them is missing; add it, or set ${setting('checkBalances')} to false`,
            { file: name },
          );
        }
        begun.add(account);
      }
    }
  }
}
