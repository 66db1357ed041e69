import pTimeout from 'p-timeout';
import type { Session } from './session.js';

const ANSWER_WITHIN_MS = 2000;

function answers(asking: Promise<unknown>): Promise<boolean> {
  return pTimeout(asking, { milliseconds: ANSWER_WITHIN_MS }).then(
    () => true,
    () => false,
  );
}

/** Which server does not answer now, if either. */
export async function obstacleTo({ db, temporal }: Session): Promise<string | undefined> {
  const askTemporal = async (): Promise<unknown> => {
    const client = await temporal();
    return client.withDeadline(Date.now() + ANSWER_WITHIN_MS, () => client.workflowService.getSystemInfo({}));
  };
  const [database, server] = await Promise.all([answers(db.$client.query('select')), answers(askTemporal())]);
  return !database ? 'PostgreSQL does not answer' : !server ? 'Temporal does not answer' : undefined;
}
