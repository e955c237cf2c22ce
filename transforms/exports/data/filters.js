const marks = all(document, ".mark");
const days = all(document, ".day").map((node, index) => ({
  node,
  mark: marks[index],
  date: folded(`${node.id.slice(1)} ${node.querySelector(".when").textContent} ${node.dataset.short}`),
  dates: [node.querySelector("h2").textContent, node.dataset.short].map(dateKey),
  more: node.querySelector(".more"),
  lines: all(node, ".sentence").map((line) => ({
    node: line,
    parts: all(line, ".text, .original").map((part) => ({ node: part, text: folded(part.textContent) })),
    dates: all(line, "time").map((time) => dateKey(time.textContent)),
    isMore: line.parentNode.matches(".more"),
  })),
}));
const FILTERS = ["search", "language", "covered", "days", "originals", "unreported"].map(byId);
const valueOf = (field) => (field.type === "checkbox" ? String(field.checked) : field.value);
const usual = new Map(FILTERS.map((field) => [field, valueOf(field)]));

const isOnThePage = (term) =>
  days.some((day) => has(day.date, term) || day.lines.some((line) => line.parts.some((p) => has(p.text, term))));

// A date as the page shows it finds its day, or else the lines whose sources came out then.
function searchFor(query) {
  const key = dateKey(query);
  const isDay = (day) => day.dates.includes(key);
  const isSource = (line) => line.dates.includes(key);
  if (days.some(isDay)) return { terms: [], isDay };
  if (days.some((day) => day.lines.some(isSource))) return { terms: [], isDay: (day) => day.lines.some(isSource) };
  return { terms: termsOf(query, isOnThePage), isDay: () => true };
}

// Shows the day if one of its lines matches, and unfolds whatever holds a match.
function filterDay(day, terms, found) {
  const lists = (codes, field) => !field.value || codes.split(" ").includes(field.value);
  const fits = ({ dataset }) =>
    lists(dataset.languages, byId("language")) && lists(dataset.covered ?? dataset.languages, byId("covered"));
  const left = terms.filter((term) => !(term.ending ? day.node.id.endsWith(term.ending) : has(day.date, term)));
  const matches = day.lines.filter(
    (line) => fits(line.node) && left.every((term) => line.parts.some((part) => has(part.text, term))),
  );
  for (const line of day.lines) {
    line.node.hidden = !fits(line.node);
    const parts = matches.includes(line) ? line.parts.filter((p) => left.some((t) => has(p.text, t))) : [];
    line.node.classList.toggle("found", parts.some((part) => part.node.matches(".original")));
    found.push(...parts.map((part) => part.node));
  }
  if (day.more) {
    const inMore = matches.filter((line) => line.isMore).length;
    const unfolds = inMore > 0 && (left.length > 0 || inMore === matches.length);
    if (unfolds !== Boolean(day.unfolded)) day.more.open = day.unfolded = unfolds;
    day.more.hidden = day.lines.every((line) => !line.isMore || line.node.hidden);
  }
  return day.lines.length ? matches.length > 0 : fits(day.node) && !left.length;
}

function update() {
  const { terms, isDay } = searchFor(byId("search").value);
  const found = [];
  let shown = 0;
  for (const day of days) {
    const wanted =
      filterDay(day, terms, found) &&
      isDay(day) &&
      Number(day.node.dataset.rank) <= byId("days").valueAsNumber &&
      (!byId("unreported").checked || day.node.matches(".unreported"));
    day.node.hidden = !wanted;
    day.mark?.classList.toggle("off", !wanted);
    shown += wanted;
  }
  for (const year of all(document, ".year")) {
    const start = year.nextElementSibling.id.slice(0, 5);
    year.hidden = !days.some((day) => !day.node.hidden && day.node.id.startsWith(start));
  }
  for (const phase of all(document, ".phase")) {
    const { start, end } = phase.dataset;
    phase.hidden = !days.some(({ node }) => !node.hidden && start <= node.id && node.id <= end);
  }
  byId("entries").classList.toggle("no-originals", !byId("originals").checked);
  byId("status").textContent = byId("status").dataset.phrase.replace("#", shown);
  byId("no-match").hidden = shown > 0;
  highlight(found, terms);
  const inForce = changedFilters().filter((field) => field.id !== "originals");
  byId("applied").replaceChildren(...inForce.flatMap((field, n) => [n ? " · " : "", ...inWords(field)]));
}

const changedFilters = () => FILTERS.filter((field) => valueOf(field) !== usual.get(field));

// For paper, which has no controls.
function inWords(field) {
  if (field.type === "checkbox") return [field.labels[0].textContent.trim()];
  const value = document.createElement("bdi");
  value.textContent = field.selectedOptions?.[0].text ?? field.value;
  const name = field.getAttribute("aria-label") ?? field.labels[0].firstChild.textContent;
  return [name + byId("applied").dataset.colon, value];
}

function accepts(field, value) {
  if (field.type === "checkbox") return ["true", "false"].includes(value) && !field.labels[0].hidden;
  if (field.type === "range") return /^\d+$/.test(value);
  return value !== null && (!field.options || [...field.options].some((option) => option.value === value));
}

function setFilters(query) {
  for (const field of FILTERS) {
    const value = accepts(field, query.get(field.id)) ? query.get(field.id) : usual.get(field);
    if (field.type === "checkbox") field.checked = value === "true";
    else field.value = value;
  }
  update();
  keepInAddress();
}

function keepInAddress() {
  const query = new URLSearchParams(changedFilters().map((field) => [field.id, valueOf(field)]));
  history.replaceState(null, "", `${location.pathname}${String(query) && `?${query}`}${location.hash}`);
}

// A link to a day that a filter hides lifts the filters, and Back restores them.
function followLink(event) {
  const hash = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!hash || !byId(hash.slice(1))?.hidden) return;
  event.preventDefault();
  history.pushState(null, "", location.pathname);
  setFilters(new URLSearchParams({ originals: valueOf(byId("originals")) }));
  location.replace(hash);
}

const followAddress = () => setFilters(new URLSearchParams(location.search));

byId("controls").addEventListener("input", () => (update(), keepInAddress()));
byId("reset").addEventListener("click", () => setFilters(new URLSearchParams()));
addEventListener("click", followLink);
addEventListener("popstate", followAddress);
byId("controls").hidden = false;
followAddress();
