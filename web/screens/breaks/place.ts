// The queue, and a person's place in it. The place is in the address, so the list can change without moving them.
import { useIsFetching } from '@tanstack/react-query';
import { useEffect } from 'react';
import { bodyOf, ofJob } from '../../api/client.js';
import { type Paged, usePages } from '../../api/queries.js';
import { useParams } from '../../app/context.js';
import { filterIn, type FilterQuery, orderIn } from './Filters.js';
import { type Break, type Row, rowsOf } from './rows.js';

const LOOK_FOR_CHANGES_EVERY_MS = 30_000;
const LOAD_MORE_WITHIN = 5;

export interface PlaceInQueue {
  pages: Paged<Break>;
  filter: FilterQuery;
  current: Break | undefined;
  /** The break that the address names, if the list does not have it. */
  lostId: string | undefined;
  open: (item: Break | undefined) => void;
  step: (by: 1 | -1) => void;
  /** Goes on to the next break that has none of these rows. No rows stand for all. */
  movePast: (rows: Row[]) => void;
}

export function useQueue(job: string): PlaceInQueue {
  const [params, setParams] = useParams();
  const [filter, order, openId] = [filterIn(params), orderIn(params), params['open']];
  const pages = usePages(
    ['breaks', job, filter, order],
    (after) => bodyOf(ofJob.breaks.$get({ param: { job }, query: { ...filter, order, after } })),
    LOOK_FOR_CHANGES_EVERY_MS,
  );
  const isFetching = useIsFetching({ queryKey: ['breaks', job] }) > 0;
  const breaks = pages.data ?? [];
  const place = breaks.findIndex((item) => rowsOf(item).some(({ id }) => id === openId));
  const open = (item: Break | undefined): void => setParams({ open: item?.id }, { replace: true });
  useEffect(() => {
    if (isFetching) return;
    if (!openId && breaks[0]) open(breaks[0]);
    if (place >= breaks.length - LOAD_MORE_WITHIN && !pages.error) pages.loadMore?.();
  });
  return {
    pages,
    filter,
    current: breaks[place],
    lostId: pages.data && place < 0 ? openId : undefined,
    open,
    step: (by) => open(breaks[place + by] ?? breaks[Math.max(place, 0)]),
    movePast(rows) {
      const isLeft = (item: Break): boolean =>
        rows.length > 0 && !rowsOf(item).some((own) => rows.some(({ id }) => id === own.id));
      open(breaks.slice(Math.max(place, 0)).find(isLeft) ?? breaks.findLast(isLeft));
    },
  };
}
