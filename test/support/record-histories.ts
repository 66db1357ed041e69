import { createClub } from './members.js';
import { until } from './project.js';

/** Runs each workflow, with its waits and failures, and returns the histories by a name for each. */
export async function recordEveryWorkflow() {
  const club = await createClub(10);
  await club.sql(
    `alter table members add due timestamptz; update members set due = now() + interval '15 seconds' where id = 1`,
  );
  club.configure(`bonus: bonus({ partitions: 2 }), failing: task({ run: () => { throw new JobError('no', { exitCode: 47 }); } }),
    steps: sequence({ schedule: { after: '1s' }, steps: { bonus: bonus({ write() {} }), tell: task({ run() {} }) } }),
    lapse: expire({ table: timed, id: timed.id, deadline: timed.due, where: sql\`points >= 0\`, set: { points: -1 } }),
    days: reconcile({ schedule: { cron: '0 2 * * *' }, ours: { files: 'a-{date}', quietFor: '3s' }, theirs: { files: 'b-{date}', quietFor: '3s' } })`);
  const client = await club.temporal();
  await club.worker();
  const yesterday = await club.value(
    `select to_char(now() at time zone 'Europe/Paris' - interval '1 day', 'YYYY-MM-DD')`,
  );
  for (const side of ['a', 'b']) club.write(`${side}-${yesterday}`, ['reference,amount,currency', 'A,1.00,EUR']);
  await client.schedule.getHandle(`${club.name}/days`).trigger();
  for (const line of ['run bonus --id a', 'run failing --id a']) await club.run(line);
  await until(() =>
    club.value(
      `select points < 0 and exists (select from daybreak.days d join daybreak.runs r on r.id = run_id where state = 'finished') from members where id = 1`,
    ),
  );
  for (const line of ['run lapse', 'run days', 'pause steps']) await club.run(line);
  await client.workflow.execute('findWorker', { workflowId: `${club.name}/days/who`, taskQueue: `${club.name}/days` });

  const histories = new Map();
  for await (const { type, status, workflowId, runId } of client.workflow.list({
    query: `WorkflowId STARTS_WITH '${club.name}/'`,
  })) {
    histories.set(
      `${type}${workflowId.endsWith('/due') ? '-bare' : ''}-${status.name.toLowerCase()}`,
      await client.workflow.getHandle(workflowId, runId).fetchHistory(),
    );
  }
  return histories;
}
