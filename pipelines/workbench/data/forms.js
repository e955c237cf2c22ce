// The one form. It is never replaced, so what is typed in it outlasts any refresh.
const form = byId("form");
let draft = null;

const valuesOfForm = () => Object.fromEntries(new FormData(form));
const isDirty = () => Boolean(draft) && JSON.stringify(valuesOfForm()) !== draft.start;

function openForm(name, home, label, values) {
  if (isDirty()) {
    form.querySelector(".warning").textContent = "Save or cancel this first.";
    return form.querySelector("textarea:enabled, input:enabled").focus();
  }
  for (const field of all(form, "[data-field]")) {
    const input = form.elements[field.dataset.field];
    field.hidden = input.disabled = !(input.name in values);
    input.value = values[input.name] ?? "";
  }
  form.querySelector("label span").textContent = label;
  form.querySelector(".warning").textContent = "";
  form.querySelector("[data-command=revert]").hidden = !(name === "correct" && home.dataset.unedited);
  draft = { name, home: home.id, line: home.dataset.line, phase: home.dataset.phase, start: JSON.stringify(valuesOfForm()) };
  form.hidden = false;
  placeForm();
  closeSheet();
  form.querySelector("textarea:enabled, input:enabled").focus();
  form.scrollIntoView({ block: "nearest" });
}

function placeForm() {
  if (!draft) return;
  const home = byId(draft.home) ?? byId("heading");
  const place = home.querySelector(":scope > .what") ?? home;
  if (form.parentNode !== place) place.append(form);
}

function closeForm() {
  const home = byId(draft?.home);
  draft = null;
  form.hidden = true;
  document.body.append(form);
  if (home?.matches(".line")) home.focus({ preventScroll: true });
}

async function saveForm() {
  if (!draft) return;
  const action = { name: draft.name, line: draft.line ?? "", phase: draft.phase ?? null, ...valuesOfForm() };
  try {
    const { done } = await jsonOf("/change", {}, action);
    closeForm();
    await showChange(done, action.day);
  } catch (error) {
    form.querySelector(".warning").textContent = error.message;
    await refresh().catch(() => {});
    // The editor has now seen the other version, and may save over it.
    if (draft) draft.line = byId(draft.home)?.dataset.line ?? draft.line;
  }
}

form.addEventListener("submit", (event) => (event.preventDefault(), inTurn(saveForm)));
form.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") closeForm();
  if (event.key === "Enter" && event.target.matches("textarea")) event.preventDefault(), form.requestSubmit();
});
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());
