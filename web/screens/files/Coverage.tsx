// Each account's month, day by day.
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from 'react-aria-components';
import { plural } from '../../../src/base/wording.js';
import { type Answer, bodyOf, ofJob } from '../../api/client.js';
import { useHasRole } from '../../app/context.js';
import { ReasonDialog } from '../../parts/dialogs.js';
import { TextField } from '../../parts/fields.js';
import { Badge, dayOf } from '../../parts/figures.js';
import { Empty, Loaded } from '../../parts/states.js';
import { announce } from '../../parts/toasts.js';

type Calendar = Answer<typeof ofJob.coverage.$get>[number];

const STATES = { covered: 'Covered', missing: 'Missing', awaited: 'Not late yet', 'not-due': 'None due' };
const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

function Excuse({
  job,
  name,
  date,
  onClose,
}: {
  job: string;
  name: string;
  date: string;
  onClose: () => void;
}): ReactNode {
  const [from, setFrom] = useState(date);
  const [to, setTo] = useState(date);
  async function send(reason: string): Promise<void> {
    await bodyOf(ofJob.excuses.$post({ param: { job }, json: { account: name, from, to: to || undefined, reason } }));
    announce({ text: 'It is on the record that no statement is owed.' });
  }
  return (
    <ReasonDialog
      title={`No statement is owed for ${name}`}
      verb="Record it"
      purpose="excuse"
      subject={[job, name, date]}
      send={send}
      onClose={onClose}
    >
      <div className="further">
        <TextField label="From" type="date" value={from} onChange={setFrom} isRequired />
        <TextField label="To, unless it has ended" type="date" value={to} onChange={setTo} />
      </div>
    </ReasonDialog>
  );
}

function Account({ job, calendar: { source, account, days } }: { job: string; calendar: Calendar }): ReactNode {
  const mayExcuse = useHasRole('preparer');
  const [excusing, setExcusing] = useState<string>();
  const name = account || source;
  const missing = days.filter(({ state }) => state === 'missing');
  const lacking = missing[0] ?? days.find(({ state }) => state === 'awaited');
  const columnOf = (date: string): number => new Date(date).getUTCDay() || 7;
  return (
    <div className="calendar">
      <div className="spread">
        <h3 className="breaks-anywhere">{name}</h3>
        {missing.length > 0 ? (
          <Badge tone="bad">{plural(missing.length, 'day')} missing</Badge>
        ) : (
          account && <small>{source}</small>
        )}
      </div>
      <div className="weeks" aria-hidden>
        {WEEKDAYS.map((day) => (
          <small key={day}>{day}</small>
        ))}
      </div>
      <ol className="weeks" aria-label={`The days of ${name}`}>
        {days.map(({ date, state }) => (
          <li
            key={date}
            className={`day ${state}`}
            style={{ gridColumn: columnOf(date) }}
            title={`${dayOf(date)}: ${STATES[state]}`}
          >
            {Number(date.slice(8))}
            <span className="unseen">: {STATES[state]}</span>
          </li>
        ))}
      </ol>
      {mayExcuse && lacking && (
        <Button className="button plain" onPress={() => setExcusing(lacking.date)}>
          No statement is owed…
        </Button>
      )}
      {excusing && <Excuse job={job} name={name} date={excusing} onClose={() => setExcusing(undefined)} />}
    </div>
  );
}

export function Coverage({ job, month }: { job: string; month: string }): ReactNode {
  const query = useQuery({
    queryKey: ['coverage', job, month],
    queryFn: () => bodyOf(ofJob.coverage.$get({ param: { job }, query: { month } })),
    refetchInterval: 5000,
  });
  return (
    <Loaded query={query}>
      {(calendars) =>
        calendars.length === 0 ? (
          <Empty title="This job reads no statements" />
        ) : (
          <>
            <div className="calendars">
              {calendars.map((one) => (
                <Account key={one.source + one.account} job={job} calendar={one} />
              ))}
            </div>
            <div className="row wraps" aria-hidden>
              {Object.entries(STATES).map(([state, title]) => (
                <small key={state} className="row">
                  <i className={`day ${state}`} />
                  {title}
                </small>
              ))}
            </div>
          </>
        )
      }
    </Loaded>
  );
}
