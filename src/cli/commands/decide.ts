import { createInterface } from 'node:readline/promises';
import { Refusal } from '../../base/errors.js';
import type { Action } from '../../db/schema/decisions.js';
import { LARGEST_ATTACHMENT_MB } from '../../reconcile/decisions/attachments.js';
import type { DecisionInput } from '../../reconcile/decisions/input.js';
import type { BreakFilter } from '../../reconcile/results/breaks.js';
import { makeDecision } from '../../service/decisions.js';
import { filterFrom, narrows } from '../break-filter.js';
import { appWith, sessionFor } from '../connect.js';
import type { Outcome } from '../exit-codes.js';
import { readWhole } from '../files.js';
import { type CommonOptions, Invocation } from '../invocation.js';
import { printJson, printParagraphs } from '../output.js';
import { decidedParagraphs } from '../views/decided.js';

type Options = CommonOptions & BreakFilter & DecisionInput & { all?: boolean; yes?: boolean; attach?: string };

async function isConfirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Go ahead? [y/N] ').finally(() => terminal.close());
  return /^y(?:es)?$/i.test(answer.trim());
}

/** `names` are rows, or else the id of a decision. */
export async function decide(
  invocation: Invocation,
  action: Action,
  job: string,
  names: string[],
  options: Options,
): Promise<Outcome> {
  const { by, reason, to, as, on, dryRun, wait, json, yes } = options;
  const filter = filterFrom(options);
  const isInBulk = options.all ?? narrows(filter);
  const subject = ['undo', 'approve', 'reject'].includes(action) ? { decision: Number(names[0]) } : { rows: names };
  const input = {
    ...subject,
    by,
    reason,
    to,
    as,
    on,
    dryRun,
    wait,
    expect: options.expect,
    attachment: options.attach ? await readWhole(options.attach, LARGEST_ATTACHMENT_MB) : undefined,
    filter: isInBulk ? filter : undefined,
  };
  const session = await sessionFor(invocation, await appWith(job, options));

  if (isInBulk && !(dryRun ?? input.expect ?? yes ?? json) && process.stdin.isTTY && process.stdout.isTTY) {
    const preview = await makeDecision(session, job, action, { ...input, dryRun: true });
    await printParagraphs(decidedParagraphs(job, preview));
    if (!(await isConfirmed())) throw new Refusal('bad-decision', 'Nothing was decided');
    input.expect = preview.selection;
  }
  const decided = await makeDecision(session, job, action, input);
  await (json ? printJson(decided) : printParagraphs(decidedParagraphs(job, decided)));
  return {};
}
