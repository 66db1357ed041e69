// A job of any kind: how it stands, what is coming, its runs, and an operator's controls.
import { useQuery } from '@tanstack/react-query';
import { Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import { plural } from '../../../src/base/wording.js';
import { bodyOf, ofJob } from '../../api/client.js';
import { useChange } from '../../api/queries.js';
import { useApp, useHasRole } from '../../app/context.js';
import { FormDialog } from '../../parts/dialogs.js';
import { TextField, Tick } from '../../parts/fields.js';
import { Figure, READERS_ZONE, timeOf } from '../../parts/figures.js';
import { PendingButton } from '../../parts/PendingButton.js';
import { Card, JobTabs, Screen, useChosen } from '../../parts/Screen.js';
import { Empty, Failed, Loaded, Notice, Sentence } from '../../parts/states.js';
import { announceStart } from '../../parts/started.js';
import { type JobStatus, NoWorker, StatusBadges, useStatuses } from './JobsTable.js';
import { RunList } from './RunList.js';
import { SetAside } from './SetAside.js';

function StartDialog({
  status: { job, kind, schedule },
  onClose,
}: {
  status: JobStatus;
  onClose: () => void;
}): ReactNode {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const [id, setId] = useState('');
  const [params, setParams] = useState('');
  const hasParams = useApp().jobs.some((one) => one.name === job && one.hasParams);
  const [again, setAgain] = useState(false);
  const json = {
    ...(to ? { from: from || undefined, to } : { date: from || undefined }),
    id: id || undefined,
    params: params.trim() ? Object.fromEntries(new URLSearchParams(params.trim().replaceAll('+', '%2B'))) : undefined,
    again: again || undefined,
  };
  const sending = useChange(
    () => bodyOf(ofJob.runs.$post({ param: { job }, json })),
    (started) => {
      announceStart(started, 'Started. A run that has already finished is not done twice.');
      onClose();
    },
  );
  const isByDate = kind === 'reconcile' || (kind !== 'expire' && schedule !== null);
  return (
    <FormDialog title={`Run ${job}`} verb="Start" sending={sending} onClose={onClose}>
      <p>
        {kind === 'expire'
          ? 'It expires every row that is due.'
          : isByDate
            ? 'Without a date, it runs whatever is due.'
            : 'Runs with the same name are one run.'}
      </p>
      {isByDate && (
        <div className="further">
          <TextField label="Date" type="date" value={from} onChange={setFrom} />
          <TextField label="Up to, for a range" type="date" value={to} onChange={setTo} />
        </div>
      )}
      {!isByDate && kind !== 'expire' && <TextField label="A name for the run, if any" value={id} onChange={setId} />}
      {hasParams && <TextField label="Parameters, such as merchant=7&region=eu" value={params} onChange={setParams} />}
      {kind !== 'expire' && (
        <Tick isSelected={again} onChange={setAgain}>
          {kind === 'reconcile'
            ? 'Read everything afresh, as a new revision'
            : 'Do all its work again, even if it has finished'}
        </Tick>
      )}
    </FormDialog>
  );
}

function Upcoming({ job }: { job: string }): ReactNode {
  const query = useQuery({
    queryKey: ['upcoming', job],
    queryFn: () => bodyOf(ofJob.upcoming.$get({ param: { job } })),
    refetchInterval: 30_000,
  });
  return (
    <Loaded query={query}>
      {(times) =>
        times.length ? (
          <ol>
            {times.map((time) => (
              <li key={time}>{timeOf(time)}</li>
            ))}
            <li>
              <small>in your zone, {READERS_ZONE}</small>
            </li>
          </ol>
        ) : (
          '–'
        )
      }
    </Loaded>
  );
}

function Job({ status }: { status: JobStatus }): ReactNode {
  const { job, kind, schedule, paused, lastSuccess, problems, overdue, waiting, warnings, backlog } = status;
  const mayOperate = useHasRole('operator');
  const [isStarting, setStarting] = useState(false);
  const pausing = useChange(() => bodyOf(ofJob.pause.$post({ param: { job }, json: { paused: !paused } })));
  const retrying = useChange(
    () => bodyOf(ofJob.retry.$post({ param: { job } })),
    (started) => announceStart(started, 'They are being tried again.'),
  );
  const notices = (tone: 'bad' | 'warn' | 'info', texts: (string | null)[]): ReactNode =>
    texts.map(
      (text) =>
        text && (
          <Notice key={text} tone={tone}>
            <Sentence text={text} />
          </Notice>
        ),
    );
  const retry = mayOperate && kind !== 'reconcile' && (
    <PendingButton className="button" isPending={retrying.isPending} onPress={() => retrying.mutate()}>
      Retry them
    </PendingButton>
  );
  return (
    <div className="columns">
      <div className="stack">
        <Card title={job} beside={<StatusBadges status={status} />}>
          {notices('bad', problems)}
          {notices('warn', [overdue, ...warnings])}
          {notices('info', [waiting])}
          <dl className="facts">
            <Figure label="Kind">{kind}</Figure>
            <Figure label="Runs">{schedule ?? 'when started'}</Figure>
            <Figure label="Last success">{lastSuccess ? timeOf(lastSuccess) : '–'}</Figure>
            {backlog && <Figure label="Overdue">{plural(backlog.overdue, 'row')}</Figure>}
            <Figure label={paused ? 'Upcoming, once resumed' : 'Upcoming'}>
              <Upcoming job={job} />
            </Figure>
          </dl>
          {mayOperate && (
            <div className="row">
              <Button className="button primary" onPress={() => setStarting(true)}>
                <Play aria-hidden />
                Run…
              </Button>
              {schedule && (
                <PendingButton className="button" isPending={pausing.isPending} onPress={() => pausing.mutate()}>
                  {paused ? <Play aria-hidden /> : <Pause aria-hidden />}
                  {paused ? 'Resume' : 'Pause'}
                </PendingButton>
              )}
            </div>
          )}
          <Failed error={pausing.error} />
        </Card>
        {(kind !== 'reconcile' || status.lastDay) && (
          <Card title="Set aside">
            <SetAside job={job} none="Nothing is set aside." action={retry} />
            <Failed error={retrying.error} />
          </Card>
        )}
      </div>
      <Card title="Latest runs">
        <RunList job={job} />
      </Card>
      {isStarting && <StartDialog status={status} onClose={() => setStarting(false)} />}
    </div>
  );
}

export function Runs(): ReactNode {
  const { jobs } = useApp();
  const chosen = useChosen(jobs);
  const statuses = useStatuses(5000);
  return (
    <Screen title="Runs" beside={<JobTabs jobs={jobs} />}>
      <NoWorker />
      <Loaded query={statuses}>
        {(all) => {
          const status = all.find(({ job }) => job === chosen?.name);
          return status ? <Job key={status.job} status={status} /> : <Empty title="The config has no jobs" />;
        }}
      </Loaded>
    </Screen>
  );
}
