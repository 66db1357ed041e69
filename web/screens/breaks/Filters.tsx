// The filters of the queue. They live in the address, so a view can be bookmarked or sent.
import type { InferRequestType } from 'hono/client';
import { SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import type { BreakFilter } from '../../../src/reconcile/results/breaks.js';
import { BREAK_TITLES } from '../../../src/report/break-titles.js';
import type { ofJob } from '../../api/client.js';
import { type Params, useApp, useParams } from '../../app/context.js';
import { Choice, FilterField, SearchBox, Tick } from '../../parts/fields.js';

export type FilterQuery = InferRequestType<typeof ofJob.stake.$get>['query'];

const FURTHER = {
  assignee: 'Assigned to',
  currency: 'Currency',
  min: 'At least',
  max: 'At most',
  olderThan: 'Older than (days)',
  youngerThan: 'Younger than (days)',
};
const NAMES = ['row', 'search', 'kind', 'pending', ...Object.keys(FURTHER)];
const ORDERS = { oldest: 'Oldest first', newest: 'Newest first', largest: 'Largest first' };

/** The server checks the values. */
export function filterIn(params: Params): FilterQuery {
  return Object.fromEntries(NAMES.flatMap((name) => (params[name]?.trim() ? [[name, params[name].trim()]] : [])));
}

export function orderIn({ order = '' }: Params): keyof typeof ORDERS {
  return order in ORDERS ? (order as keyof typeof ORDERS) : 'oldest';
}

export function asJson({ olderThan, youngerThan, pending, ...filter }: FilterQuery): BreakFilter {
  return {
    ...filter,
    olderThan: olderThan ? Number(olderThan) : undefined,
    youngerThan: youngerThan ? Number(youngerThan) : undefined,
    pending: pending === 'true',
  };
}

export function Filters(): ReactNode {
  const { me } = useApp();
  const [params, setParams] = useParams();
  const further = Object.keys(FURTHER).filter((name) => params[name]).length;
  const [isExpanded, setExpanded] = useState(further > Number(params['assignee'] === me.name));
  const change = (changes: Params, replace = false): void => setParams({ ...changes, open: undefined }, { replace });
  return (
    <div className="filters" role="search" aria-label="Filters">
      <div className="row wraps">
        <SearchBox
          label="Filter by reference, name or text"
          placeholder="Reference, name or text"
          value={params['search'] ?? ''}
          onChange={(search) => change({ search }, true)}
        />
        <Choice<string>
          label="Kind"
          options={{ all: 'Every kind', ...BREAK_TITLES }}
          value={params['kind'] ?? 'all'}
          onChange={(kind) => change({ kind: kind === 'all' ? undefined : kind })}
        />
        <Choice label="Order" options={ORDERS} value={orderIn(params)} onChange={(order) => change({ order })} />
        <Tick
          isSelected={params['assignee'] === me.name}
          onChange={(isOn) => change({ assignee: isOn ? me.name : undefined })}
        >
          Mine
        </Tick>
        <Tick
          isSelected={params['pending'] === 'true'}
          onChange={(isOn) => change({ pending: isOn ? 'true' : undefined })}
        >
          Also in transit
        </Tick>
        <Button className="button" aria-expanded={isExpanded} onPress={() => setExpanded(!isExpanded)}>
          <SlidersHorizontal aria-hidden />
          More{further > 0 && ` (${further})`}
        </Button>
        {NAMES.some((name) => params[name]) && (
          <Button
            className="button plain"
            onPress={() => change(Object.fromEntries(NAMES.map((name) => [name, undefined])))}
          >
            Clear filters
          </Button>
        )}
      </div>
      {isExpanded && (
        <div className="further">
          {Object.entries(FURTHER).map(([name, label]) => (
            <FilterField
              key={name}
              label={label}
              value={params[name] ?? ''}
              onChange={(value) => change({ [name]: value }, true)}
            />
          ))}
        </div>
      )}
    </div>
  );
}
