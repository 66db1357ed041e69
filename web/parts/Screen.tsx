// A screen's heading, and the choice of the job that it shows.
import { Fragment, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { type Reconciliation, useApp, useParams, withParams } from '../app/context.js';
import { Empty, Notice, Sentence } from './states.js';

export function Screen({
  title,
  beside,
  children,
}: {
  title: string;
  beside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <title>{`${title} · Daybreak`}</title>
      <div className="screen-head">
        <h1>{title}</h1>
        {beside}
      </div>
      {children}
    </>
  );
}

export function Card({
  title,
  beside,
  children,
}: {
  title: ReactNode;
  beside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card">
      <div className="spread">
        <h2>{title}</h2>
        {beside}
      </div>
      {children}
    </section>
  );
}

/** A table may be wider than a phone. */
export function Table({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="scrolls" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} className={heading.startsWith('>') ? 'number' : undefined}>
                {heading.replace(/^>/, '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** The one that the address names, or else the first. */
export function useChosen<Job extends { name: string }>(jobs: Job[]): Job | undefined {
  const [{ job }] = useParams();
  return jobs.find(({ name }) => name === job) ?? jobs[0];
}

export function JobTabs({ jobs }: { jobs: { name: string }[] }): ReactNode {
  const [path] = useLocation();
  const [{ month }] = useParams();
  const chosen = useChosen(jobs);
  return (
    <nav className="tabs" aria-label="Jobs">
      {jobs.map(({ name }) => (
        <Link
          key={name}
          href={withParams(path, { job: name, month })}
          aria-current={name === chosen?.name || undefined}
        >
          {name}
        </Link>
      ))}
    </nav>
  );
}

export function NeverRun({ job }: { job: string }): ReactNode {
  return (
    <Empty title="No day has been reconciled yet">
      <Sentence text={`Start it under Runs, or with \`daybreak run ${job}\`.`} />
    </Empty>
  );
}

/** A reconciliation that has a published day. */
export type Reconciled = Reconciliation & { firstDay: string; newestDay: string };

export const isReconciled = (job: Reconciliation): job is Reconciled => job.newestDay !== null;

/** Nothing that was selected or typed in one job carries over to another. */
export function ReconciledScreen({
  title,
  children,
}: {
  title: string;
  children: (job: Reconciled) => ReactNode;
}): ReactNode {
  const { reconciliations } = useApp();
  const job = useChosen(reconciliations);
  return (
    <Screen title={title} beside={<JobTabs jobs={reconciliations} />}>
      {job?.stale && (
        <Notice tone="warn">
          <Sentence text={job.stale} />
        </Notice>
      )}
      {job && <Fragment key={job.name}>{isReconciled(job) ? children(job) : <NeverRun job={job.name} />}</Fragment>}
    </Screen>
  );
}
