// The panel beside the timeline. On a narrow screen it is a sheet over it.
const isNarrow = () => matchMedia("(max-width: 60rem)").matches;
const closeSheet = () => byId("panel").classList.remove("raised");
const asked = { source: null, events: null, answers: null };
let tab = "queue";
let wayBack = null;

function showTab(name, raises = true) {
  tab = name;
  for (const button of all(byId("panel"), "[data-tab]")) {
    button.setAttribute("aria-pressed", button.dataset.tab === name);
    byId(`tab-${button.dataset.tab}`).hidden = button.dataset.tab !== name;
  }
  if (raises) byId("panel").classList.add("raised");
}

// Of several answers that are on their way, only the last that was asked for is shown.
async function load(id, path, query, waiting = "") {
  const ticket = (asked[id] = { path, query });
  const hint = (textContent, className) =>
    byId(id).replaceChildren(Object.assign(document.createElement("p"), { textContent, className }));
  if (waiting) hint(waiting, "hint busy-now");
  try {
    const html = await textOf(path, query);
    if (asked[id] === ticket) byId(id).innerHTML = html;
  } catch (error) {
    if (asked[id] === ticket) hint(error.message, "warning");
  }
  return asked[id] === ticket;
}

async function showSource(query, raises = true) {
  showTab("source", raises);
  if (!(await load("source", "/source", query))) return;
  byId("tab-source").scrollTop = 0;
  const [article, mark] = [".article", "mark"].map((selector) => byId("source").querySelector(selector));
  if (mark) article.scrollTop = mark.offsetTop - (article.clientHeight - mark.offsetHeight) / 3;
}

function readArticle(query) {
  const [from, last] = [tab, asked.source];
  wayBack = () => (from === "source" && last ? showSource(last.query) : showTab(from));
  return showSource(query);
}

async function showEvents(query) {
  showTab("days");
  byId("go").elements.day.value = query.day;
  byId("tab-days").scrollTop = 0;
  if (!(await load("events", "/day", query, "Finding the day's events…"))) return;
  const ready = byId("events").querySelector("[data-command=add]");
  if (!draft && ready?.checkVisibility()) ready.focus({ preventScroll: true });
  translateOffers();
}

async function reloadEvents() {
  if (!asked.events) return;
  const open = all(byId("events"), "details").map((details) => details.open);
  if (!(await load("events", "/day", { day: asked.events.query.day }))) return;
  all(byId("events"), "details").forEach((details, n) => (details.open = open[n] ?? false));
  translateOffers();
}

async function showAnswers(query, waiting = "") {
  if (await load("answers", "/ask", query, waiting)) translateOffers();
}

// One at a time and only those in view, since a sentence may take a model seconds.
let isTranslating = false;
async function translateOffers() {
  if (isTranslating) return;
  isTranslating = true;
  const next = () => all(byId("panel"), "[data-waiting]").find((each) => each.checkVisibility());
  for (let place; (place = next()); delete place.dataset.waiting) {
    const { day } = place.closest("[data-day]").dataset;
    try {
      [place.innerHTML] = await jsonOf("/translate", {}, { day, offers: [place.parentNode.dataset.offer] });
    } catch (error) {
      place.textContent = error.message;
    }
  }
  isTranslating = false;
}

async function translatePassage(day) {
  const place = byId("source").querySelector(".passage-translation");
  const sentences = all(byId("source"), ".passage");
  const ticket = (place.ticket = {});
  place.replaceChildren();
  place.classList.add("busy-now");
  try {
    for (const sentence of sentences) {
      const [html] = await jsonOf("/translate", {}, { day, offers: [sentence.dataset.offer] });
      if (!place.isConnected || place.ticket !== ticket) return;
      const className = sentence.matches("mark") ? "own" : "";
      place.append(Object.assign(document.createElement("p"), { innerHTML: html, className }));
    }
  } catch (error) {
    toast(error.message, true);
  }
  place.classList.remove("busy-now");
}

function pick(sentence) {
  if (String(getSelection())) return;
  const source = byId("source");
  const retagged = (node, tag) => {
    const twin = Object.assign(document.createElement(tag), { textContent: node.textContent });
    Object.assign(twin.dataset, node.dataset);
    node.replaceWith(twin);
    return twin;
  };
  for (const mark of all(source, "mark")) if (mark !== sentence) retagged(mark, "span");
  const picked = retagged(sentence, "mark");
  const sentences = all(source, ".article [data-offer]");
  sentences.forEach((each, n) => each.classList.toggle("passage", Math.abs(n - sentences.indexOf(picked)) < 2));
  source.querySelector("[data-command=add-picked]").hidden = false;
}

byId("events").addEventListener("toggle", translateOffers, true);
byId("go").addEventListener("submit", (event) => (event.preventDefault(), showEvents({ day: event.target.elements.day.value })));
byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  const waiting = asked.answers ? "Searching…" : "Searching. The first question reads all the articles, and takes longer.";
  showAnswers(Object.fromEntries(new FormData(event.target)), waiting);
});
