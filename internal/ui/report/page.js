'use strict';

const REFRESH_MS = 5000;
const STALE_MS = 20000;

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

function applyFilter(unfold) {
  const words = (document.getElementById('filter')?.value ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  for (const list of document.querySelectorAll('.list')) {
    let matches = 0;
    for (const row of list.querySelectorAll('tbody tr')) {
      const text = [...row.cells].map((cell) => cell.textContent).join(' ').toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
      if (!row.hidden) matches++;
    }
    if (unfold && words.length > 0) list.open = matches > 0;
  }
}

// The clipboard API needs HTTPS or localhost; execCommand works everywhere.
function copy(button) {
  const text = button.nextElementSibling.textContent;
  const fill = (event) => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  button.textContent = document.execCommand('copy') ? 'Copied' : 'Select it by hand';
  document.removeEventListener('copy', fill);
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
      for (const id of ['verdict', 'report', 'generated']) morph(document.getElementById(id), next.getElementById(id));
      [updated, title] = [Date.now(), next.title];
      applyFilter(false);
    } catch {
      // The age shows it.
    }
    showAge();
    setTimeout(refresh, REFRESH_MS);
  };
  setTimeout(refresh, REFRESH_MS);
  setInterval(showAge, 1000);
}

document.addEventListener('click', (event) => event.target.matches('.copy') && copy(event.target));
document.addEventListener('input', () => applyFilter(true));
if (document.getElementById('report')) keepCurrent();
