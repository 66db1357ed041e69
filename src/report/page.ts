import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { escapeUTF8 as escape } from 'entities';
import type { Break } from '../reconcile/results/breaks.js';
import { grouped, plural } from '../base/wording.js';
import { type Report, ROLL_FORWARD_COLUMNS } from './facts.js';
import { periodOf, verdictOn } from './verdict.js';
import { differenceOf, textOf, titleOf, whereOf } from './wording.js';

const AGE_BANDS: [string, number][] = [
  ['0–2 days', 2],
  ['3–5 days', 5],
  ['6–10 days', 10],
  ['11–20 days', 20],
  ['over 20', Infinity],
];
const BREAK_HEADINGS = [
  'Break',
  'Reference',
  '>Ours',
  '>Theirs',
  '>Difference',
  'Currency',
  '>Age',
  'Where',
  'Remarks',
  'Id',
];

function asset(name: string): string {
  return readFileSync(new URL(`../../assets/${name}`, import.meta.url), 'utf8');
}

/** A heading that starts with `>` is over numbers. */
function headingCells(headings: string[], content = (heading: string): string => heading): string {
  return headings
    .map(
      (heading) =>
        `<th${heading.startsWith('>') ? ' class="number"' : ''}>${content(escape(heading.replace(/^>/, '')))}</th>`,
    )
    .join('');
}

function bars(label: string, values: [string, number][]): string {
  const most = Math.max(1, ...values.map(([, value]) => value));
  const rows = values.map(
    (
      [name, value],
      row,
    ) => `<g transform="translate(0 ${row * 24})"><text x="112" y="15" text-anchor="end">${escape(name)}</text>
      <rect x="120" y="3" height="16" rx="2" width="${Math.max(0, (150 * value) / most).toFixed(1)}"/>
      <text x="${(126 + Math.max(0, (150 * value) / most)).toFixed(1)}" y="15">${grouped(value)}</text></g>`,
  );
  return `<figure><figcaption>${label}</figcaption><svg role="img" aria-label="${label}" viewBox="0 0 340 125">${rows.join('')}</svg></figure>`;
}

function rateChart({ matchRates }: Report): string {
  // Rounded down, so that only a day without a break reads 100%.
  const percent = (rate: number): string => `${Math.floor(rate * 1000) / 10}%`;
  const width = Math.min(60, 300 / Math.max(1, matchRates.length));
  const columns = matchRates.map(
    ({ date, rate }, day) =>
      `<rect x="${(36 + day * width).toFixed(1)}" y="${(105 - 98 * rate).toFixed(1)}" width="${(width * 0.8).toFixed(1)}" height="${(98 * rate).toFixed(1)}"><title>${date}: ${percent(rate)}</title></rect>`,
  );
  const [first, last] = [matchRates[0], matchRates.at(-1)];
  return `<figure><figcaption>Match rate for the period so far${last ? `: ${percent(last.rate)}` : ''}</figcaption><svg role="img" aria-label="Match rate by day" viewBox="0 0 340 125">
    <text x="32" y="12" text-anchor="end">100%</text><text x="32" y="105" text-anchor="end">0</text><path d="M36 7h300M36 105h300"/>${columns.join('')}
    <text x="36" y="121">${first?.date ?? ''}</text><text x="336" y="121" text-anchor="end">${last === first ? '' : last?.date}</text></svg></figure>`;
}

function ageing(breaks: Break[]): [string, number][] {
  return AGE_BANDS.map(([name, upTo], band) => [
    name,
    breaks.filter(({ age }) => age <= upTo && age > (AGE_BANDS[band - 1]?.[1] ?? -1)).length,
  ]);
}

function rollForwardTable({ rollForward }: Report): string {
  const figures = Object.keys(ROLL_FORWARD_COLUMNS) as (keyof typeof ROLL_FORWARD_COLUMNS)[];
  const rows = rollForward.map((line) => {
    const cells = figures.map(
      (figure) =>
        `<td class="number">${grouped(line[figure].amount)}<small>${plural(line[figure].rows, 'row')}</small></td>`,
    );
    return `<tr><th>${escape(line.currency)}, ${line.side}</th>${cells.join('')}</tr>`;
  });
  return `<table><thead><tr>${headingCells(['', ...Object.values(ROLL_FORWARD_COLUMNS).map((heading) => `>${heading}`)])}</tr></thead><tbody>${rows.join('')}</tbody></table>`;
}

function breakRow(item: Break): string[] {
  const currencies = [...new Set([item.ours, item.theirs].flatMap((row) => row?.currency ?? []))].join(' / ');
  const remarks = [
    textOf(item),
    item.candidates.length && `Could be ${item.candidates.join(' or ')}`,
    item.assignee && `With ${item.assignee}`,
    ...item.notes.map(({ text }) => text),
  ];
  const amounts = [item.ours?.amount ?? '', item.theirs?.amount ?? '', differenceOf(item)].map(grouped);
  return [
    titleOf(item),
    item.reference,
    ...amounts,
    currencies,
    String(item.age),
    whereOf(item),
    remarks.filter(Boolean).join(' · '),
    item.id,
  ];
}

/** One page that needs nothing else. Breaks go in as data, and the page draws only those in view. */
export function reportAsPage(report: Report): string {
  const { isClean, headline, remarks } = verdictOn(report);
  const title = escape(`${report.job}, ${periodOf(report)}`);
  const script = asset('report.js');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`;
  const files = report.files.map(
    ({ date, revision, side, name, sha256 }) =>
      `<tr><td>${date}</td><td>${revision}</td><td>${side}</td><td>${escape(name)}</td><td><code>${sha256}</code></td></tr>`,
  );
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}"><title>${title}</title><style>${asset('report.css')}</style></head>
<body><header class="${isClean ? 'clean' : 'open'}"><p>${title}</p><h1>${escape(headline)}</h1><p>${escape(remarks.join(' '))}</p></header>
<h2>Roll-forward</h2>${rollForwardTable(report)}<small>Matches and write-offs are net of those that were undone.</small>
<div class="charts">${rateChart(report)}${bars(
    'Our rows, by how they were matched',
    Object.entries(report.matchedBy)
      .filter(([, rows]) => rows > 0)
      .sort(([, one], [, other]) => other - one),
  )}${bars('Breaks, by age in business days', ageing(report.breaks))}</div>
<h2>Breaks</h2>
<div class="controls"><input id="search" type="search" placeholder="Search" aria-label="Search"><select id="kind" aria-label="Kind of break"><option value="">Every kind</option></select>
<span id="count" role="status"></span><button id="previous">Previous</button><button id="next">Next</button></div>
<table id="breaks"><thead><tr>${headingCells(BREAK_HEADINGS, (heading) => `<button>${heading}</button>`)}</tr></thead><tbody></tbody></table>
<noscript>The list needs JavaScript. The same report is to be had as CSV or xlsx.</noscript>
<h2>Files read</h2><table><thead><tr>${headingCells(['Day', 'Revision', 'Side', 'File', 'SHA-256'])}</tr></thead><tbody>${files.join('')}</tbody></table>
<script id="rows" type="application/json">${JSON.stringify(report.breaks.map(breakRow)).replaceAll('<', '\\u003c')}</script>
<script type="module">${script}</script></body></html>
`;
}
