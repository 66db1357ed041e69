import { inspectFile } from '../../statements/inspect.js';
import { grouped, plural } from '../../base/wording.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { printable, printJson, printParagraphs, table } from '../output.js';
import { flagOf, type ReadFlags, readOptionsFrom } from '../read-flags.js';

export async function inspect(
  invocation: Invocation,
  file: string,
  options: CommonOptions & ReadFlags,
): Promise<Outcome> {
  invocation.adviceOn = flagOf;
  const found = await inspectFile(file, readOptionsFrom(options));
  if (options.json) {
    await printJson(found);
  } else {
    const net = Object.entries(found.net).map(([currency, amount]) => `${grouped(amount)} ${currency}`);
    const first = found.firstLines.map((one) => [
      String(one.line),
      one.reference,
      grouped(one.amount),
      one.currency,
      one.date ?? '',
      one.details?.kind ?? '',
      one.text.slice(0, 50),
    ]);
    const accounts = found.accounts
      .slice(0, 10)
      .map((one) => [one.account, one.id, grouped(one.opening ?? ''), grouped(one.closing ?? ''), one.currency ?? '']);
    const layout = Object.entries(found.layout).map(([setting, value]) => [setting, JSON.stringify(value)]);
    const rejected = found.rejectedLines.map(({ line, reason }) => [String(line), reason]);
    await printParagraphs([
      `${printable(file)}: ${found.format}, ${plural(found.entries, 'entry', 'entries')}${net.length ? `, net ${net.join(', ')}` : ''}`,
      found.balanced === true && found.faults.length === 0 && 'Opening + entries = closing.',
      found.faults.length > 0 &&
        `A reconciliation would refuse it:\n${found.faults.map((fault) => `  ${printable(fault)}`).join('\n')}`,
      found.lines > 0 &&
        !found.hasReferences &&
        'No column was taken for the reference; name one with --column reference=NAME.',
      found.lines !== found.entries &&
        `With the details of batch entries, that is ${plural(found.lines, 'line')} to match.`,
      found.notBooked > 0 && `Left out as pending or declined: ${plural(found.notBooked, 'entry', 'entries')}.`,
      accounts.length > 0 && table(['Account', 'Statement', '>Opening', '>Closing', ''], accounts),
      layout.length > 0 && table(['Read with', ''], layout),
      first.length > 0 && table(['>Line', 'Reference', '>Amount', 'Currency', 'Date', 'Kind', 'Text'], first),
      rejected.length > 0 &&
        `${plural(found.rejected, 'unreadable line')}:\n${table(['>Line', 'Why it is set aside'], rejected)}`,
    ]);
  }
  return { setAside: found.rejected };
}
