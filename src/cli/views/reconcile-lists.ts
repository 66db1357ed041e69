import type { ListedDecision } from '../../service/results.js';
import type { Break } from '../../reconcile/results/breaks.js';
import type { Counterpart } from '../../reconcile/results/counterparts.js';
import type { Match } from '../../reconcile/results/matches.js';
import type { OpenRow } from '../../reconcile/results/open-rows.js';
import { BREAK_SHEET } from '../../report/break-sheet.js';
import { labelled, placeOf, sinceOf, titleOf, whereOf } from '../../report/wording.js';
import { grouped } from '../../base/wording.js';
import type { Listing } from '../listing.js';

function money(row: Pick<OpenRow, 'amount' | 'currency'> | null): string {
  return row ? `${grouped(row.amount)} ${row.currency}` : '';
}

/** What a day's summary shows of a break. */
export const BREAKS_IN_BRIEF: Pick<Listing<Break>, 'headings' | 'row'> = {
  headings: ['Break', 'Reference', '>Ours', '>Theirs', 'Since', 'Where'],
  row: (item) => [
    titleOf(item),
    item.reference || '(none)',
    money(item.ours),
    money(item.theirs),
    sinceOf(item),
    whereOf(item),
  ],
};

export const BREAKS: Listing<Break> = {
  none: 'No open breaks.',
  headings: ['Id', ...BREAKS_IN_BRIEF.headings, ''],
  row: (item) => {
    const remarks = [
      item.theirs?.kind,
      item.candidates.length && `could be ${item.candidates.join(' or ')}`,
      item.assignee && `with ${item.assignee}`,
      item.notes.at(-1)?.text,
    ];
    return [item.id, ...BREAKS_IN_BRIEF.row(item), remarks.filter(Boolean).join('; ').slice(0, 100)];
  },
  csv: BREAK_SHEET,
};

export const MATCHES: Listing<Match> = {
  none: 'No matches.',
  headings: ['Matched on', 'Reference', '>Amount', 'Ours', 'Theirs', 'Rule'],
  row: ({ date, reference, ours, theirs, rule, ...match }) => [
    date,
    reference,
    money(match),
    ...[ours, theirs].map((side) => side.map(labelled).join(', ').slice(0, 100)),
    rule,
  ],
  csv: {
    columns: ['date', 'reference', 'amount', 'currency', 'ours', 'theirs', 'rule', 'difference'],
    row: (match) => [
      match.date,
      match.reference,
      match.amount,
      match.currency,
      ...[match.ours, match.theirs].map((side) => side.map(placeOf).join(' ')),
      match.rule,
      match.difference,
    ],
  },
};

export const COUNTERPARTS: Listing<Counterpart> = {
  none: 'No open row of the other side is like it.',
  headings: ['Id', 'Why', 'Reference', '>Amount', 'Day', 'Where', 'Text'],
  row: (one) => [one.id, one.why, one.reference, money(one), one.date, labelled(one.row), one.text?.slice(0, 60) ?? ''],
  csv: {
    columns: ['id', 'why', 'reference', 'amount', 'currency', 'date', 'row', 'text'],
    row: ({ id, why, reference, amount, currency, date, row, text = '' }) => [
      id,
      why,
      reference,
      amount,
      currency,
      date,
      placeOf(row),
      text,
    ],
  },
};

const referencesOf = ({ rows }: ListedDecision): string =>
  [...new Set(rows.map(({ reference, tag }) => reference || tag))].join(' ');

export const DECISIONS: Listing<ListedDecision> = {
  none: 'No decisions yet.',
  headings: ['>No.', 'When', 'Who', 'What', 'Rows', 'Why'],
  row: (one) => [
    ...[String(one.id), `${one.at.toISOString().slice(0, 16)}Z`, one.by],
    [one.action, one.value, one.lapsed && '(LAPSED: its rows have changed)'].filter(Boolean).join(' '),
    ...[referencesOf(one).slice(0, 60), one.reason?.slice(0, 100) ?? ''],
  ],
  csv: {
    columns: ['id', 'at', 'by', 'action', 'value', 'effective', 'references', 'reason', 'lapsed'],
    row: (one) => [
      String(one.id),
      one.at.toISOString(),
      one.by,
      one.action,
      one.value ?? '',
      one.effective,
      referencesOf(one),
      one.reason ?? '',
      String(one.lapsed),
    ],
  },
};
