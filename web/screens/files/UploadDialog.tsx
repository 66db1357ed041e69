// Shows how a statement will be read before it is taken in.
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { grouped, plural } from '../../../src/base/wording.js';
import { type Answer, bodyOf, ofJob } from '../../api/client.js';
import { useChange } from '../../api/queries.js';
import type { Reconciliation } from '../../app/context.js';
import { FormDialog } from '../../parts/dialogs.js';
import { Choice, FileField, TextField } from '../../parts/fields.js';
import { dayOf, daysOf, Figure, Money, Sums } from '../../parts/figures.js';
import { Table } from '../../parts/Screen.js';
import { Failed, Loading, Notice, Sentence } from '../../parts/states.js';
import { countFiles } from './count-files.js';

type Upload = Answer<typeof ofJob.deliveries.$post>;

const MOST_TOLD = 5;

function Findings({
  tone,
  title,
  texts,
}: {
  tone: 'good' | 'warn' | 'info';
  title: string;
  texts: string[];
}): ReactNode {
  return (
    texts.length > 0 && (
      <Notice tone={tone}>
        <strong>{title}</strong>
        <ul>
          {texts.map((text) => (
            <li key={text}>
              <Sentence text={text} />
            </li>
          ))}
        </ul>
      </Notice>
    )
  );
}

function Reading({ upload: { from, to, reading } }: { upload: Upload }): ReactNode {
  const { format, lines, net, proved, assumed, firstLines, rejected, rejectedLines, notBooked } = reading;
  const accounts = [...new Set(reading.accounts.map(({ account }) => account))].filter(Boolean);
  return (
    <>
      <dl className="figures small">
        <Figure label="Format">{format}</Figure>
        {accounts.length > 0 && (
          <Figure label={accounts.length > 1 ? 'Accounts' : 'Account'}>{accounts.join(', ')}</Figure>
        )}
        <Figure label="Covers">{daysOf(from, to)}</Figure>
        <Figure label="Lines">{grouped(lines)}</Figure>
        <Figure label="Net">
          <Sums totals={net} />
        </Figure>
      </dl>
      {firstLines.length > 0 && (
        <Table label="Its first lines" headings={['>Line', 'Date', 'Reference', 'Text', '>Amount']}>
          {firstLines.map((line, place) => (
            <tr key={place}>
              <td className="number quiet">{line.line}</td>
              <td>{line.date && dayOf(line.date)}</td>
              <td>{line.reference}</td>
              <td className="prose">{[line.details?.party, line.text].filter(Boolean).join(' · ').slice(0, 120)}</td>
              <td className="number">
                <Money {...line} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      <Findings tone="good" title="Proved by the file" texts={proved} />
      <Findings
        tone="info"
        title="Assumed"
        texts={[
          ...assumed,
          ...(notBooked ? [`${plural(notBooked, 'entry is', 'entries are')} pending or declined, and left out`] : []),
        ]}
      />
      <Findings
        tone="warn"
        title={`${plural(rejected, 'line')} cannot be read, and will be set aside`}
        texts={rejectedLines.slice(0, MOST_TOLD).map(({ line, reason }) => `Line ${line}: ${reason}`)}
      />
    </>
  );
}

export function UploadDialog({ job, onClose }: { job: Reconciliation; onClose: () => void }): ReactNode {
  const [file, setFile] = useState<File>();
  const [source, setSource] = useState(job.sources[0]?.name ?? '');
  const [date, setDate] = useState('');
  // Whether it corrects a file or adds to it is never guessed.
  const [fate, setFate] = useState('unsaid');
  const { needsDate } = job.sources.find(({ name }) => name === source) ?? {};
  const form = file && (date || !needsDate) ? { file, source, date: needsDate ? date : undefined } : undefined;
  const send = (dryRun: boolean, replaced?: { id: number }): Promise<Upload> =>
    form
      ? bodyOf(
          ofJob.deliveries.$post({
            param: { job: job.name },
            form: { ...form, dryRun: String(dryRun), replaces: replaced ? String(replaced.id) : undefined },
          }),
        )
      : Promise.reject(new Error('Choose a file'));
  const preview = useQuery({
    queryKey: ['upload', job.name, source, date, file?.name, file?.size, file?.lastModified],
    queryFn: () => send(true),
    enabled: form !== undefined,
    staleTime: 'static',
    gcTime: 0,
  });
  const beside = preview.data?.beside ?? [];
  const replaced = beside.find(({ id }) => String(id) === fate);
  const sending = useChange(
    async () => countFiles(job.name, `${(await send(false, replaced)).name} is taken in.`),
    onClose,
  );
  return (
    <FormDialog
      title={`Upload a statement to ${job.name}`}
      verb="Take it in"
      isWide
      sending={sending}
      isReady={preview.isSuccess && (beside.length === 0 || replaced !== undefined || fate === 'adds')}
      onClose={onClose}
    >
      <div className="further">
        <Choice
          label="Source"
          options={Object.fromEntries(job.sources.map(({ name }) => [name, name]))}
          value={source}
          onChange={setSource}
        />
        {needsDate && (
          <TextField label="The business day that it is for" type="date" value={date} onChange={setDate} isRequired />
        )}
      </div>
      <FileField label="Choose a file" file={file} onChange={(chosen) => (setFile(chosen), setFate('unsaid'))} />
      {preview.data ? (
        <Reading upload={preview.data} />
      ) : preview.error ? (
        <Failed error={preview.error} />
      ) : form ? (
        <Loading />
      ) : (
        <p className="quiet">You see how it is read before anything is kept.</p>
      )}
      {beside.length > 0 && (
        <Choice<string>
          label="Its days already have a file"
          options={{
            unsaid: 'Say what this one is…',
            adds: 'It adds other lines, and both count',
            ...Object.fromEntries(beside.map(({ id, name }) => [id, `It corrects ${name}, which is withdrawn`])),
          }}
          value={fate}
          onChange={setFate}
        />
      )}
    </FormDialog>
  );
}
