import { inspectFile } from '../../statements/inspect.js';
import type { Outcome } from '../exit-codes.js';
import type { CommonOptions, Invocation } from '../invocation.js';
import { grouped, plural, printable, printJson, printParagraphs, table } from '../output.js';
import { namingFlags, type ReadFlags, readOptionsFrom } from '../read-flags.js';

export async function inspect(
  _invocation: Invocation,
  file: string,
  options: CommonOptions & ReadFlags,
): Promise<Outcome> {
  const found = await namingFlags(() => inspectFile(file, readOptionsFrom(options)));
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
      one.text.slice(0, 50),
    ]);
    const layout = Object.entries(found.layout).map(([setting, value]) => [setting, JSON.stringify(value)]);
    const rejected = found.rejectedLines.map(({ line, reason }) => [String(line), reason]);
    await printParagraphs([
      `${printable(file)}: ${found.format}, ${plural(found.entries, 'entry', 'entries')}${net.length ? `, net ${net.join(', ')}` : ''}`,
      layout.length > 0 && table(['Read with', ''], layout),
      first.length > 0 && table(['>Line', 'Reference', '>Amount', 'Currency', 'Date', 'Text'], first),
      rejected.length > 0 &&
        `${plural(found.rejected, 'unreadable line')}:\n${table(['>Line', 'Why it is set aside'], rejected)}`,
    ]);
  }
  return { setAside: found.rejected };
}
