import { type SQL, sql } from 'drizzle-orm';
import { daySources, type Side, sources } from '../../db/schema/reconcile.js';
import { checkpoints, setAside } from '../../db/schema/runs.js';
import { IS_READING_OF_SOURCE } from '../day.js';

export interface Rejected {
  day: string;
  side: Side;
  /** The file or the table. */
  source: string;
  /** The line of a file, or null for a table. */
  line: number | null;
  /** The id of a table's row, or null for a file. */
  id: string | null;
  reason: string;
  content: string;
}

/** Selects what a revision of a day set aside, including in sources that an earlier revision read. */
export function rejectedOf(runId: number): SQL {
  return sql`
    select to_char(s.date, 'YYYY-MM-DD') as day, s.side, s.name as source, case when s.file is not null then a.item::integer end as line,
      case when s.file is null then a.item end as id, a.reason, a.content
    from ${daySources} d join ${sources} s on s.id = d.source_id
    join ${checkpoints} c on ${IS_READING_OF_SOURCE}
    join ${setAside} a on a.checkpoint_id = c.id
    where d.run_id = ${runId} order by s.id, a.id`;
}
