import { link, rm, writeFile } from 'node:fs/promises';
import { codeOf, DaybreakError, Refusal } from '../../base/errors.js';
import { deliveredFile, withdrawDelivery } from '../../service/deliveries.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printable, printJson, printParagraphs } from '../output.js';

export async function original(
  invocation: Invocation,
  job: string,
  delivery: string,
  options: CommonOptions & { out: string },
): Promise<Outcome> {
  const { out } = options;
  const session = await sessionFor(invocation, await appWith(job, options));
  const partial = `${out}.${process.pid}.part`;
  try {
    await writeFile(partial, deliveredFile(session, job, delivery));
    // Unlike a rename, this overwrites nothing.
    await link(partial, out);
  } catch (error) {
    if (error instanceof DaybreakError || !codeOf(error)?.startsWith('E')) throw error;
    throw new Refusal(
      'bad-request',
      `${out} cannot be written (${codeOf(error)}); give a new file in a folder that exists`,
      { file: out },
    );
  } finally {
    await rm(partial, { force: true });
  }
  await (options.json ? printJson({ file: out }) : printParagraphs([`Wrote ${printable(out)}.`]));
  return {};
}

export async function withdraw(
  invocation: Invocation,
  job: string,
  delivery: string,
  options: CommonOptions & { reason: string; by?: string },
): Promise<Outcome> {
  const { reason, by } = options;
  const session = await sessionFor(invocation, await appWith(job, options));
  const withdrawn = await withdrawDelivery(session, job, { delivery, reason, by });
  const { id, name, restored, outOfDate } = withdrawn;
  await (options.json
    ? printJson(withdrawn)
    : printParagraphs([
        `${printable(name)} is withdrawn (decision ${id}).`,
        restored !== null && `Delivery ${restored}, which it had replaced, counts again.`,
        outOfDate !== null &&
          `The figures change when the job is next run, as by: daybreak run ${job} --date ${outOfDate}`,
      ]));
  return {};
}
