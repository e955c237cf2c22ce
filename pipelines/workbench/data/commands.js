// What each button and key does. A command gets the button, or else the line that is selected.
const datum = (node, name) => node?.closest(`[data-${name}]`)?.dataset[name];
const lineOf = (node) => node?.closest(".line");

function step(selector, direction) {
  const order = direction > 0 ? lines() : lines().reverse();
  const place = order.indexOf(current());
  const around = [...order.slice(place + 1), ...(selector === ".open" ? order.slice(0, place + 1) : [])];
  const next = around.find((line) => line.matches(selector));
  if (next) select(next);
  else if (selector === ".open") toast("Nothing is left to check.");
}

async function addOffer(node, offer) {
  const action = { name: "add", day: datum(node, "day"), line: datum(node, "line") ?? "", offer };
  // A translation may take seconds, and other edits need not wait for it.
  node.disabled = true;
  try {
    await request("/translate", {}, { day: action.day, offers: [offer] });
    inTurn(async () => (await change(action), closeSheet()));
  } catch (error) {
    toast(error.message, true);
  }
  node.disabled = false;
}

const ofLine = (name) => (node) => change({ name, line: datum(node, "line") });
const ofDay = (name) => (node) => change({ name, day: datum(node, "day"), offer: node.dataset.offer ?? "" });
const retrace = (name) => () => byId(name).dataset.step && change({ name, step: byId(name).dataset.step });

const COMMANDS = {
  ...Object.fromEntries(["drop", "first", "uncheck"].map((name) => [name, ofLine(name)])),
  ...Object.fromEntries(
    ["key", "unkey", "pin-day", "unpin-day", "drop-day", "restore-day", "restore", "join-phase"].map((name) => [name, ofDay(name)]),
  ),
  undo: retrace("undo"),
  redo: retrace("redo"),
  check: async (node) => (await ofLine("check")(node), step(".open", 1)),
  seen: (node) => change({ name: "seen", text: node.dataset.lines }),
  correct(node) {
    const line = lineOf(node);
    select(line, { scrolls: false });
    const url = "url" in line.dataset ? { url: line.dataset.url } : {};
    openForm("correct", line, "Your wording", { text: line.querySelector(".text").textContent, ...url });
  },
  move: (node) => openForm("move", lineOf(node), "", { day: datum(node, "day") }),
  write(node) {
    const day = datum(node, "day") ?? "";
    openForm("write", byId(`d${day}`) ?? byId("heading"), "Your line", { text: "", day, url: "" });
  },
  title: () => openForm("title", byId("heading"), "Title", { text: document.querySelector("h1").textContent }),
  phase(node) {
    const home = node.closest(".phase-tools");
    const day = datum(node, "day") ?? datum(current(), "day") ?? "";
    openForm("phase", home ?? byId("heading"), "The phase's name, and its first day", { text: home?.dataset.name ?? "", day });
  },
  cancel: closeForm,
  revert: () => (form.elements.text.value = byId(draft.home).dataset.unedited),
  source: (node) => void showSource({ line: datum(node, "line") }),
  read: (node) => void readArticle({ day: datum(node, "day"), article: node.dataset.article, at: node.dataset.at }),
  back: () => void wayBack(),
  events: (node) => void showEvents({ day: datum(node, "day") }),
  choose: (node) => void showEvents({ day: datum(node, "day"), line: datum(node, "line") }),
  add: (node) => void addOffer(node, datum(node, "offer")),
  "add-picked"(node) {
    const picked = byId("source").querySelector("mark");
    picked ? addOffer(node, picked.dataset.offer) : toast("Click a sentence first.", true);
  },
  "translate-passage": (node) => void translatePassage(datum(node, "day")),
  pick,
  show: (node) => (closeSheet(), select(byId(node.dataset.target))),
  tab(node) {
    showTab(node.dataset.tab);
    if (tab === "days") reloadEvents();
    if (tab === "days" && !node.closest("#panel")) byId("go").elements.day.focus();
    if (tab === "ask") byId("ask").elements.question.focus(), translateOffers();
    if (tab === "source" && current()) showSource({ line: current().dataset.line });
  },
  close: () => (closeSheet(), current()?.focus({ preventScroll: true })),
};

// A key presses the button that names it: the selected line's, its day's, or the page's.
function pressFor(key) {
  const shortcut = /^[A-Z]$/.test(key) ? `Shift+${key}` : key;
  const scopes = [current(), current()?.closest(".day").querySelector(".day-tools"), byId("heading")];
  const button = scopes.map((scope) => scope?.querySelector(`[aria-keyshortcuts="${CSS.escape(shortcut)}"]`)).find(Boolean);
  return button && COMMANDS[button.dataset.command](button);
}

const KEYS = {
  j: () => step(".line", 1),
  k: () => step(".line", -1),
  n: () => step(".open", 1),
  p: () => step(".open", -1),
  u: COMMANDS.undo,
  U: COMMANDS.redo,
  "?": () => showTab("keys"),
  Escape: COMMANDS.close,
};

function dayUnder(x) {
  const { left, width } = byId("chart").querySelector(".axis").getBoundingClientRect();
  const day = new Date(byId("chart").dataset.first);
  day.setUTCDate(day.getUTCDate() + Math.floor((Math.max(0, x - left) / width) * byId("chart").dataset.days));
  return day.toISOString().slice(0, 10);
}

addEventListener("click", ({ target, clientX }) => {
  const node = target.closest("[data-command]");
  if (node) return inTurn(() => COMMANDS[node.dataset.command](node));
  if (target.id === "desk") return closeSheet();
  const day = target.closest(".mark")?.getAttribute("href");
  if (day) select(document.querySelector(`${day} .line`), { scrolls: false });
  else if (target.closest(".row")) showEvents({ day: dayUnder(clientX) });
});

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.isComposing) return;
  if (target.closest("form")) return key === "Escape" && target.closest("#go, #ask") && (target.blur(), COMMANDS.close());
  const isUndo = (event.ctrlKey || event.metaKey) && key.toLowerCase() === "z";
  if (isUndo) inTurn(event.shiftKey ? COMMANDS.redo : COMMANDS.undo);
  else if (event.ctrlKey || event.metaKey) return;
  else if (key in KEYS) inTurn(KEYS[key]);
  // A key that is held down must not drop one line after another.
  else if (/^[a-z]$/i.test(key) || (key === "Enter" && target.matches(".line"))) event.repeat || inTurn(() => pressFor(key));
  else return;
  event.preventDefault();
});
