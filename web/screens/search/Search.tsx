// One box for all reconciliations, and the story of whatever it finds.
import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from 'react-aria-components';
import { Link } from 'wouter';
import { bodyOf, ofJob } from '../../api/client.js';
import { usePages } from '../../api/queries.js';
import { useApp, useParams, withParams } from '../../app/context.js';
import { SearchBox } from '../../parts/fields.js';
import { Badge } from '../../parts/figures.js';
import { isReconciled, Screen } from '../../parts/Screen.js';
import { Empty, PagedList } from '../../parts/states.js';
import { RowInBrief } from '../../parts/RowInBrief.js';
import { SIDES } from '../breaks/rows.js';
import { Story } from './Story.js';

function Results({ job, text }: { job: string; text: string }): ReactNode {
  const [params] = useParams();
  const pages = usePages(['search', job, text], (after) =>
    bodyOf(ofJob.search.$get({ param: { job }, query: { text, after } })),
  );
  return (
    <section className={pages.data?.length === 0 ? 'results none' : 'results'} aria-label={`Found in ${job}`}>
      <h2>{job}</h2>
      <PagedList pages={pages} empty={<p className="quiet">Nothing has all of that.</p>}>
        {(payments) =>
          payments.map((one) => (
            <Link
              key={one.id}
              href={withParams('/search', { q: text, job, row: one.id })}
              aria-current={(job === params['job'] && one.id === params['row']) || undefined}
            >
              <Badge>{SIDES[one.side]}</Badge>
              <RowInBrief row={one} />
              <span className="state">{one.isOpen && <Badge tone="warn">Open</Badge>}</span>
            </Link>
          ))
        }
      </PagedList>
    </section>
  );
}

export function SearchScreen(): ReactNode {
  const { reconciliations } = useApp();
  const [{ q = '', job, row }, setParams] = useParams();
  const text = q.trim();
  return (
    <Screen title="Search">
      <div className="split" data-shows={job && row ? 'detail' : 'list'}>
        <div className="card list">
          <div className="filters" role="search">
            <SearchBox
              label="A reference, an amount, a name or words of the text"
              autoFocus={!row}
              value={q}
              onChange={(typed) => setParams({ q: typed }, { replace: true })}
            />
          </div>
          <div className="scrolls">
            {text ? (
              reconciliations.filter(isReconciled).map(({ name }) => <Results key={name} job={name} text={text} />)
            ) : (
              <Empty title="Find any payment, open or settled">
                Type whole words or an exact amount, such as a customer’s name and 1,250.00.
              </Empty>
            )}
          </div>
        </div>
        <section className="card detail" aria-label="Story">
          <Button className="button plain on-phone" onPress={() => setParams({ row: undefined })}>
            <ArrowLeft aria-hidden />
            Results
          </Button>
          {job && row ? (
            <Story key={job + row} job={job} row={row} />
          ) : (
            <Empty title="Choose a payment to see its story" />
          )}
        </section>
      </div>
    </Screen>
  );
}
