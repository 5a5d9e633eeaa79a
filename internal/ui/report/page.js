'use strict';

const REFRESH_MS = 5000;
const STALE_MS = 20000;
const COPIED_MS = 2000;

// Attributes that the reader's own actions set, and that an update must not undo.
const READERS_OWN = ['open', 'hidden'];

// morph changes only what differs, so that the selection, the scroll position
// and open sections stay. A node with an id is matched by it, and never moved.
function morph(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  if (shown.isEqualNode(wanted)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (READERS_OWN.includes(name)) continue;
    if (wanted.hasAttribute(name)) shown.setAttribute(name, wanted.getAttribute(name));
    else shown.removeAttribute(name);
  }
  let cursor = shown.firstChild;
  const dropUntil = (node) => {
    while (cursor !== node) {
      const dropped = cursor;
      cursor = cursor.nextSibling;
      dropped.remove();
    }
  };
  for (const child of [...wanted.childNodes]) {
    const match = child.id ? document.getElementById(child.id) : cursor;
    if (match && match.parentNode === shown && match.nodeName === child.nodeName && (match.id || '') === (child.id || '')) {
      dropUntil(match);
      cursor = match.nextSibling;
      morph(match, child);
    } else {
      shown.insertBefore(child, cursor);
    }
  }
  dropUntil(null);
}

// view is what the reader has done to the page. It is kept with the page's entry in the history, for the way back.
const view = {filter: '', folds: {}, place: null, ...history.state};
const remember = () => history.replaceState(view, '');
// While a filter is set, the lists unfold by their matches, and the reader's choices last only until it changes.
let filterFolds = {};
// shownOpen is how each section was last set from here, so that any other state is the reader's choice.
const shownOpen = new WeakMap();

const filterWords = () => view.filter.toLowerCase().split(/[\s/]+/).filter(Boolean);
const isFiltered = (section) => section.matches('.list') && filterWords().length > 0;

function filterList(list, words) {
  const rows = [...list.querySelectorAll('tbody tr')];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).concat(row.dataset.aliases ?? '').join(' ').toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const matches = rows.filter((row) => !row.hidden).length;
  list.querySelector('.matches').textContent = words.length > 0 ? `${matches} of ${rows.length} shown` : '';
  list.hidden = words.length > 0 && matches === 0;
}

function nameColumns() {
  for (const table of document.querySelectorAll('.stacks')) {
    const columns = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const cell of table.querySelectorAll('td')) cell.dataset.column = columns[cell.cellIndex];
  }
}

// showView applies the filter and the folds to what the exporter sent.
function showView() {
  const words = filterWords();
  const lists = [...document.querySelectorAll('.list')];
  for (const list of lists) filterList(list, words);
  document.body.classList.toggle('filtering', words.length > 0);
  document.getElementById('no-match').hidden = lists.length === 0 || lists.some((list) => !list.hidden);
  for (const section of document.querySelectorAll('details')) {
    const chosen = isFiltered(section) ? filterFolds[section.id] ?? true : view.folds[section.id];
    section.open = chosen ?? section.hasAttribute('data-open');
    shownOpen.set(section, section.open);
  }
  nameColumns();
}

function noteFold(section) {
  if (shownOpen.get(section) === section.open) return;
  shownOpen.set(section, section.open);
  (isFiltered(section) ? filterFolds : view.folds)[section.id] = section.open;
  remember();
}

function noteFilter(input) {
  view.filter = input.value;
  filterFolds = {};
  remember();
  showView();
}

// A link to a part of the page unfolds it. Any other notes the finding that it leaves, and where that was on the screen.
function noteLink(link) {
  if (link.getAttribute('href').startsWith('#')) {
    document.getElementById(link.hash.slice(1))?.toggleAttribute('open', true);
    return;
  }
  const finding = link.closest('article');
  view.place = finding && {id: finding.id, top: finding.getBoundingClientRect().top};
  history.scrollRestoration = finding ? 'manual' : 'auto';
  remember();
}

function returnToPlace() {
  const finding = view.place && document.getElementById(view.place.id);
  if (finding) scrollBy(0, finding.getBoundingClientRect().top - view.place.top);
  view.place = null;
  history.scrollRestoration = 'auto';
  remember();
}

// The Clipboard API needs HTTPS or localhost. Elsewhere the text is selected, which most browsers can then copy.
async function copy(button) {
  const commands = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(commands.textContent);
    button.textContent = 'Copied';
  } catch {
    getSelection().selectAllChildren(commands);
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  }
  setTimeout(() => { button.textContent = 'Copy'; }, COPIED_MS);
}

function keepCurrent() {
  let updated = Date.now();
  let title = document.title;
  const showAge = () => {
    const age = Date.now() - updated;
    const stale = age > STALE_MS;
    for (const place of document.querySelectorAll('.age')) place.textContent = `${Math.round(age / 1000)} s`;
    document.body.classList.toggle('stale', stale);
    document.getElementById('stale').hidden = !stale;
    document.title = stale ? 'STALE · cozystack-exporter' : title;
  };
  const refresh = async () => {
    try {
      const response = await fetch(location.origin + location.pathname + location.search, {signal: AbortSignal.timeout(2 * REFRESH_MS)});
      const next = new DOMParser().parseFromString(await response.text(), 'text/html');
      for (const id of ['verdict', 'report']) morph(document.getElementById(id), next.getElementById(id));
      [updated, title] = [Date.now(), next.title];
      showView();
    } catch {
      // The age shows it.
    }
    showAge();
    setTimeout(refresh, REFRESH_MS);
  };
  setTimeout(refresh, REFRESH_MS);
  setInterval(showAge, 1000);
}

function startStatusPage() {
  const filter = document.getElementById('filter');
  filter.value = view.filter;
  filter.addEventListener('input', () => noteFilter(filter));
  document.addEventListener('toggle', (event) => noteFold(event.target), true);
  document.addEventListener('click', (event) => event.target.closest('a') && noteLink(event.target.closest('a')));
  addEventListener('pageshow', returnToPlace);
  addEventListener('hashchange', remember);
  showView();
  keepCurrent();
}

document.addEventListener('click', (event) => event.target.matches('.copy') && copy(event.target));
if (document.getElementById('report')) startStatusPage();
else nameColumns();
