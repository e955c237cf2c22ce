const marks = all(document, ".mark");
const days = all(document, ".day").map((node, index) => ({
  node,
  mark: marks[index],
  date: `${node.id.slice(1)} ${folded(node.querySelector("h2").textContent)}`,
  more: node.querySelector(".more"),
  lines: all(node, ".sentence").map((line) => ({
    node: line,
    parts: all(line, ".text, .original").map((part) => ({ node: part, text: folded(part.textContent) })),
    isMore: line.parentNode.matches(".more"),
  })),
}));
const FILTERS = ["search", "language", "covered", "days", "originals", "unreported"].map(byId);
const valueOf = (field) => (field.type === "checkbox" ? String(field.checked) : field.value);
const usual = new Map(FILTERS.map((field) => [field, valueOf(field)]));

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
  const terms = termsOf(byId("search").value);
  const found = [];
  let shown = 0;
  for (const day of days) {
    const wanted =
      filterDay(day, terms, found) &&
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
  byId("entries").classList.toggle("no-originals", !byId("originals").checked);
  byId("status").textContent = byId("status").dataset.phrase.replace("#", shown);
  byId("no-match").hidden = shown > 0;
  highlight(found, terms);
}

function setFilters(query) {
  for (const field of FILTERS) {
    const value = query.get(field.id) ?? usual.get(field);
    if (field.type === "checkbox") field.checked = value === "true";
    else field.value = value;
    if (field.selectedIndex < 0) field.selectedIndex = 0;
  }
  update();
}

function keepInAddress() {
  const changed = FILTERS.filter((field) => valueOf(field) !== usual.get(field));
  const query = new URLSearchParams(changed.map((field) => [field.id, valueOf(field)]));
  history.replaceState(null, "", `${location.pathname}${changed.length ? `?${query}` : ""}${location.hash}`);
}

byId("controls").addEventListener("input", () => (update(), keepInAddress()));
byId("reset").addEventListener("click", () => (setFilters(new URLSearchParams()), keepInAddress()));
byId("controls").hidden = false;
setFilters(new URLSearchParams(location.search));
