// Sorts, filters and pages the report's breaks. Every value reaches the page as text, never as markup.
const ROWS_ON_SCREEN = 100;
const ROWS_IN_PRINT = 2000;

const byId = (id) => document.getElementById(id);
const all = JSON.parse(byId('rows').textContent).map((cells) => ({ cells, text: cells.join(' ').toLowerCase() }));
const headings = [...byId('breaks').tHead.rows[0].cells];
let shown = all;
let first = 0;

function draw(count = ROWS_ON_SCREEN) {
  const rows = shown.slice(first, first + count).map(({ cells }) => {
    const row = document.createElement('tr');
    cells.forEach((text, column) =>
      Object.assign(row.insertCell(), { textContent: text, className: headings[column].className }),
    );
    return row;
  });
  byId('breaks').tBodies[0].replaceChildren(...rows);
  const [from, to, of] = [first + 1, first + rows.length, shown.length].map((number) => number.toLocaleString('en'));
  byId('count').textContent = rows.length
    ? `${from}–${to} of ${of}${shown.length < all.length ? ', filtered' : ''}`
    : 'None';
  byId('previous').disabled = first === 0;
  byId('next').disabled = first + count >= shown.length;
}

function filter() {
  const [search, kind] = [byId('search').value.trim().toLowerCase(), byId('kind').value];
  shown = all.filter(({ cells, text }) => (!kind || cells[0] === kind) && text.includes(search));
  first = 0;
  draw();
}

function sortBy(heading) {
  const direction = heading.ariaSort === 'ascending' ? -1 : 1;
  for (const one of headings) one.ariaSort = one === heading ? (direction > 0 ? 'ascending' : 'descending') : null;
  const keyOf = heading.className ? (text) => Number(text.replaceAll(',', '')) : (text) => text.toLowerCase();
  for (const row of all) row.key = keyOf(row.cells[heading.cellIndex]);
  all.sort((one, other) => direction * ((one.key > other.key) - (one.key < other.key)));
  filter();
}

function turnPage(pages) {
  first += pages * ROWS_ON_SCREEN;
  draw();
}

for (const kind of new Set(all.map(({ cells }) => cells[0]))) byId('kind').add(new Option(kind));
for (const heading of headings) heading.addEventListener('click', () => sortBy(heading));
for (const id of ['search', 'kind']) byId(id).addEventListener('input', filter);
byId('previous').addEventListener('click', () => turnPage(-1));
byId('next').addEventListener('click', () => turnPage(1));
addEventListener('beforeprint', () => {
  first = 0;
  draw(ROWS_IN_PRINT);
});
addEventListener('afterprint', () => draw());
draw();
