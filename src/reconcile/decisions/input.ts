// What each decision may be given. Anything else is refused, as it would not do what was meant.
import { z } from 'zod';
import { Refusal } from '../../base/errors.js';
import { message, setting } from '../../base/message.js';
import { validate } from '../../base/validate.js';
import { calendarDate } from '../../calendar/dates.js';
import { duration } from '../../calendar/duration.js';
import { DIFFERENCE_KINDS } from '../../db/schema/books.js';
import type { Action } from '../../db/schema/decisions.js';
import { breakFilter } from '../results/breaks.js';
import { attachment } from './attachments.js';
import { decisionText } from './signature.js';

export const decisionId = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

export const decisionInput = z.strictObject({
  /** A name for the record, which is marked as unverified. */
  by: decisionText.optional(),
  /** Why. For a note, the note. */
  reason: decisionText.optional(),
  /** Ids from `breaks`, or references. For `unmatch` also the ids of matches. */
  rows: z.array(z.string().min(1)).default([]),
  /** Every open break that passes these, in place of `rows`. */
  filter: breakFilter.optional(),
  /** The assignee. */
  to: decisionText.optional(),
  /** What the difference of a match, or a write-off, is booked as. */
  as: z.enum(DIFFERENCE_KINDS).optional(),
  /** The open day on which it counts. The default is the newest. */
  on: calendarDate.optional(),
  /** The id of the decision to undo, or of the proposal to approve or reject. */
  decision: decisionId.optional(),
  /** The last day of the period to close. */
  through: calendarDate.optional(),
  /** Why the period is closed although it has gaps. */
  accept: decisionText.optional(),
  /** Gives the rows and their sum, and changes nothing. */
  dryRun: z.boolean().optional(),
  /** The `selection` that a dry run gave, or the rows as a listing showed them. Any other rows are refused, and so are other gaps in a close. */
  expect: z.union([z.string(), z.array(z.object({ id: z.string(), amount: z.string() }))]).optional(),
  /** A file to keep with a note. */
  attachment: attachment.optional(),
  /** For how long to wait for a day that is being run. */
  wait: duration.optional(),
});

export type DecisionInput = z.input<typeof decisionInput>;
export type CheckedInput = z.output<typeof decisionInput>;

type Field = keyof CheckedInput;

const ON_ROWS: Field[] = ['rows', 'on', 'dryRun', 'expect'];

const FIELDS: Record<Action, { needs: Field[]; takes: Field[] }> = {
  assign: { needs: ['to'], takes: ['filter', ...ON_ROWS] },
  note: { needs: ['reason'], takes: ['filter', 'attachment', ...ON_ROWS] },
  'write-off': { needs: ['reason'], takes: ['filter', 'as', ...ON_ROWS] },
  match: { needs: ['reason'], takes: ['as', ...ON_ROWS] },
  unmatch: { needs: ['reason'], takes: ON_ROWS },
  reopen: { needs: ['reason'], takes: ON_ROWS },
  undo: { needs: ['decision', 'reason'], takes: ['on'] },
  approve: { needs: ['decision'], takes: [] },
  reject: { needs: ['decision', 'reason'], takes: [] },
  close: { needs: ['through'], takes: ['accept', 'expect'] },
};

export const decisionAction = z.enum(Object.keys(FIELDS) as Action[]);

export function checkedInput(action: Action, given: DecisionInput): CheckedInput {
  const { needs, takes } = FIELDS[validate(decisionAction, action, 'The action', 'bad-decision')];
  const input = validate(decisionInput, given, action, 'bad-decision');
  const isGiven = (field: Field): boolean => (field === 'rows' ? input.rows.length > 0 : input[field] !== undefined);
  const lacking = needs.find((field) => !isGiven(field));
  if (lacking) throw new Refusal('bad-decision', message`${action} needs ${setting(lacking)} (--${lacking})`);
  const allowed = [...needs, ...takes, 'by', 'reason', 'wait'];
  const stray = (Object.keys(input) as Field[]).find((field) => isGiven(field) && !allowed.includes(field));
  if (stray) throw new Refusal('bad-decision', message`${action} takes no ${setting(stray)}`);
  return input;
}
