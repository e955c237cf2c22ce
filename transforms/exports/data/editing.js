const page = JSON.parse(byId("editor").dataset.state);
const FIELDS = ["topic", "target", "date", "original", "article_id", "text", "url"];
const keyOf = (edit) => JSON.stringify([edit.kind, ...FIELDS.map((name) => edit[name] ?? "")]);
const isHere = (edit) => (edit.topic ?? page.topic) === page.topic && (edit.target ?? page.target) === page.target;
const unmatched = new Set(page.unmatched.map((place) => keyOf(page.edits[place])));

// What differs from the file that the page was built with. All pages of a site share it, so that
// saving from one of them keeps what was done on the others.
const STORE = `chronoglot edits ${new URL("../..", location.href).pathname}`;
let work = { added: [], removed: [], saved: true };
function recall() {
  try {
    work = JSON.parse(localStorage.getItem(STORE)) ?? work;
  } catch {
    // Storage is switched off, so the work lasts as long as the page.
  }
}
function remember() {
  try {
    localStorage.setItem(STORE, JSON.stringify(work));
  } catch {
    // As above.
  }
}

function edits() {
  const kept = page.edits.filter((edit) => !work.removed.includes(keyOf(edit)));
  return [...new Map([...kept, ...work.added].map((edit) => [keyOf(edit), edit])).values()];
}

function change(gone, added) {
  recall();
  const keys = gone.map(keyOf);
  const own = added.map((edit) => ({ topic: page.topic, target: page.target, ...edit }));
  work = {
    added: [...work.added.filter((edit) => !keys.includes(keyOf(edit))), ...own],
    removed: [...new Set([...work.removed, ...keys.filter((key) => page.edits.some((e) => keyOf(e) === key))])],
    saved: false,
  };
  remember();
  showEdits();
}

let current = [];
const like = (wanted) =>
  current.filter((e) => e.kind === wanted.kind && e.original === wanted.original && (wanted.original || e.date === wanted.date));

// A day cannot be both pinned and dropped, and one line at most is chosen to lead it.
function clashes(edit) {
  if (edit.kind === "correct") return like(edit);
  const ofTheDay = current.filter((other) => other.date === edit.date && other.kind !== "correct");
  if (edit.kind === "drop") {
    return edit.original ? like({ ...edit, kind: "pin" }) : ofTheDay.filter((other) => other.kind === "pin");
  }
  const replaced = ofTheDay.filter((other) => (other.kind === "drop" ? !other.original : edit.original && other.original));
  return [...replaced, ...(edit.original ? like({ ...edit, kind: "drop" }) : [])];
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const refreshers = [];
function toggle(word, edit, node, className) {
  const button = element("button", { type: "button" }, page.words[word]);
  button.onclick = () => (like(edit).length ? change(like(edit), []) : change(clashes(edit), [edit]));
  refreshers.push(() => {
    button.setAttribute("aria-pressed", like(edit).length > 0);
    node.classList.toggle(className, like(edit).length > 0);
  });
  return button;
}

function corrector(line, original) {
  const shown = line.querySelector(".text");
  const box = element("textarea", { hidden: true, dir: "auto", lang: page.target, rows: 3 });
  box.setAttribute("aria-label", page.words.correct);
  const edit = { kind: "correct", original };
  box.oninput = () => {
    const text = box.value.trim();
    change(like(edit), text && (text !== shown.textContent || line.matches(".corrected")) ? [{ ...edit, text }] : []);
  };
  refreshers.push(() => {
    const text = like(edit).at(-1)?.text ?? shown.textContent;
    if (document.activeElement === box) return;
    box.value = text;
    if (text !== shown.textContent) box.hidden = false;
  });
  const button = element("button", { type: "button" }, page.words.correct);
  button.onclick = () => ((box.hidden = false), box.focus());
  return [button, box];
}

function addButtons() {
  const tools = (...children) => element("div", { className: "tools" }, ...children);
  for (const { node, lines } of days) {
    const date = node.id.slice(1);
    const own = [toggle("pin", { kind: "pin", date }, node, "kept"), toggle("drop", { kind: "drop", date }, node, "dropped")];
    node.querySelector(".when").append(tools(...own));
    for (const { node: line, parts } of lines.filter((each) => !each.node.matches(".written"))) {
      const original = parts.at(-1).node.textContent;
      const choose = toggle("choose", { kind: "pin", date, original }, line, "kept");
      line.append(tools(choose, toggle("drop", { kind: "drop", original }, line, "dropped"), ...corrector(line, original)));
    }
  }
  byId("spares")?.replaceWith(byId("spares").content);
  for (const spare of all(document, ".spare")) {
    spare.append(tools(toggle("pin", { kind: "pin", date: spare.dataset.date }, spare, "kept")));
  }
}

function showEdits() {
  current = edits().filter(isHere);
  const items = current.map((edit) => {
    const about = [edit.date, edit.text ?? edit.original ?? edit.article_id].filter(Boolean).join(" · ");
    const undo = element("button", { type: "button" }, page.words.undo);
    undo.onclick = () => (change([edit], []), byId("save").focus());
    const note = unmatched.has(keyOf(edit)) ? [element("b", { className: "warning" }, page.words.unmatched), " "] : [];
    return element("li", {}, element("b", {}, page.words[edit.kind]), " ", element("bdi", {}, about), " ", ...note, undo);
  });
  byId("edits").replaceChildren(...items);
  byId("unsaved").textContent = work.saved ? "" : page.words.unsaved;
  for (const refresh of refreshers) refresh();
}

function toml(edit) {
  const quoted = (text) =>
    JSON.stringify(text.replace(/\p{Cs}/gu, "")).replace(
      /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
      (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  const lines = FIELDS.filter((name) => edit[name]).map(
    (name) => `${name} = ${name === "date" ? edit[name] : quoted(edit[name])}\n`,
  );
  return `[[${edit.kind}]]\n${lines.join("")}`;
}

byId("save").onclick = () => {
  recall();
  const file = new Blob([edits().map(toml).join("\n")], { type: "application/toml" });
  element("a", { href: URL.createObjectURL(file), download: "edits.toml" }).click();
  work.saved = true;
  remember();
  showEdits();
};

byId("add").onclick = () => {
  const [date, text, url] = ["own-date", "own-text", "own-url"].map(byId);
  if (!date.reportValidity() || !url.reportValidity()) return;
  const line = text.value.trim() ? { text: text.value.trim(), url: url.value || undefined } : {};
  const edit = { kind: "pin", date: date.value, ...line };
  change(clashes(edit), [edit]);
  text.value = url.value = "";
};

function setEditing(isOn) {
  if (isOn && !refreshers.length) addButtons();
  byId("edit").setAttribute("aria-pressed", isOn);
  byId("editor").hidden = !isOn;
  document.body.classList.toggle("editing", isOn);
  showEdits();
}
byId("edit").onclick = () => setEditing(byId("editor").hidden);

// Once a build has taken saved work in, the file speaks for it.
recall();
if (work.saved) {
  const built = new Set(page.edits.map(keyOf));
  work.added = work.added.filter((edit) => !(isHere(edit) && built.has(keyOf(edit))));
  work.removed = work.removed.filter((key) => built.has(key));
  if (page.edits.length) remember();
}
if (!work.saved) setEditing(true);
