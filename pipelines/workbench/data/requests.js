"use strict";
const byId = (id) => document.getElementById(id);
const all = (root, selector) => [...root.querySelectorAll(selector)];
const own = { token: new URLSearchParams(location.search).get("token"), timeline: byId("bar").dataset.timeline };

async function request(path, query = {}, body = undefined) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams({ ...own, ...query })}`, options).catch(() => {
    throw new Error("The workbench has stopped. Start it again with `chronoglot open`.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const textOf = async (...asked) => (await request(...asked)).text();
const jsonOf = async (...asked) => (await request(...asked)).json();

let toastTimer;
function toast(message, isError = false) {
  Object.assign(byId("toast"), { textContent: message, className: isError ? "error" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), isError ? 9000 : 3500);
}

// Changes and refreshes take turns, so that a quick key acts on what the last one left.
let lastTurn = Promise.resolve();
const inTurn = (work) => (lastTurn = lastTurn.then(work).catch((error) => toast(error.message, true)));
