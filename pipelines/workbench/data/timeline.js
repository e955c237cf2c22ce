// The timeline on the screen is always the server's. Nothing here imitates an edit.
const served = new Map(all(document, "[data-part]").map((part) => [part.id, part.outerHTML]));
const lines = () => all(byId("entries"), ".line");
const current = () => byId("entries").querySelector(".line.current");
let version = byId("bar").dataset.version;

function select(line, { scrolls = true, showsSource = true } = {}) {
  if (!line) return;
  const isOther = line !== current();
  current()?.classList.remove("current");
  line.classList.add("current");
  if (scrolls) {
    line.focus({ preventScroll: true });
    line.scrollIntoView({ block: "nearest" });
  }
  if (showsSource && !isNarrow() && (isOther || tab !== "source")) showSource({ line: line.dataset.line }, false);
}

async function refresh() {
  const page = new DOMParser().parseFromString(await textOf("/"), "text/html");
  const [was, focused] = [current(), document.activeElement];
  const place = lines().indexOf(was);
  const anchor = all(byId("entries"), ".day").find((day) => day.getBoundingClientRect().bottom > 100);
  const top = anchor?.getBoundingClientRect().top;
  let last = null;
  for (const day of all(byId("entries"), ".day")) if (!page.getElementById(day.id)) day.remove();
  for (const part of all(page, "[data-part]")) {
    const [old, html] = [byId(part.id), part.outerHTML];
    if (!old) last ? last.after(part) : byId("entries").prepend(part);
    else if (served.get(part.id) !== html) old.replaceWith(part);
    served.set(part.id, html);
    if (part.matches(".day")) last = byId(part.id);
  }
  if (scrollY && byId(anchor?.id)) scrollBy(0, byId(anchor.id).getBoundingClientRect().top - top);
  document.title = page.title;
  version = page.getElementById("bar").dataset.version;
  const heir = was && (byId(was.id) ?? lines()[Math.min(place, lines().length - 1)]);
  heir?.classList.add("current");
  placeForm();
  if (document.activeElement !== focused) {
    const again = focused.isConnected ? focused : byId(focused.id);
    (again && !again.disabled ? again : heir)?.focus({ preventScroll: true });
  }
  if (heir && heir.id !== was.id && tab === "source") showSource({ line: heir.dataset.line }, false);
}

async function showChange(done, day) {
  const before = new Set(lines().map((line) => line.id));
  await refresh();
  toast(done || "Nothing has changed.");
  const arrived = lines().find((line) => !before.has(line.id) && (!day || line.closest(`#d${day}`)));
  select(arrived, { showsSource: tab === "source" });
  if (tab === "days") reloadEvents();
  if (asked.answers && byId("answers").querySelector(".offer")) showAnswers(asked.answers.query);
  watch();
}

async function change(action) {
  try {
    await showChange((await jsonOf("/change", {}, action)).done, action.day);
  } catch (error) {
    await refresh().catch(() => {});
    throw error;
  }
}

// Another tab or a build may change the timeline at any time.
let watchTimer;
async function watch() {
  clearTimeout(watchTimer);
  const say = (textContent, className = "") => Object.assign(byId("saved"), { textContent, className, title: textContent });
  let pause = 1500;
  try {
    const state = await jsonOf("/state");
    if (state.error) say(`Saved, but not published. ${state.error}`, "warning");
    else say(state.publishing ? "Saved. Publishing…" : "Saved and published");
    if (state.publishing) pause = 300;
    if (state.version !== version) await inTurn(refresh);
  } catch (error) {
    say(error.message, "warning");
  }
  clearTimeout(watchTimer);
  if (!document.hidden) watchTimer = setTimeout(watch, pause);
}

document.addEventListener("visibilitychange", watch);
byId("entries").addEventListener("focusin", ({ target }) => {
  select(target.closest(".line"), { scrolls: false, showsSource: target.matches(".line") && target !== current() });
});
watch();
