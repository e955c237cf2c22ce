"use strict";
const byId = (id) => document.getElementById(id);
const all = (root, selector) => [...root.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const textOf = (root, selector) => folded(all(root, selector).map((n) => n.textContent).join(" "));

const marks = all(document, ".mark");
const days = all(document, ".day").map((node, index) => ({
  node,
  mark: marks[index],
  date: `${node.id.slice(1)} ${textOf(node, "h2")}`,
  more: node.querySelector(".more"),
  sentences: all(node, ".sentence").map((sentence) => ({
    node: sentence,
    text: textOf(sentence, ".text, .original, .source:not(.reports) :is(a, cite)"),
    isMore: sentence.parentNode.matches(".more"),
  })),
}));

// Shows the day if one of its sentences matches, and opens its runners-up if only they do.
function filterDay(day, words, language) {
  const inLanguage = (node) => !language || node.dataset.languages.split(" ").includes(language);
  const hasWords = (text) => words.every((word) => text.includes(word) || day.date.includes(word));
  const matches = day.sentences.filter((s) => inLanguage(s.node) && hasWords(s.text));
  for (const sentence of day.sentences) sentence.node.hidden = !inLanguage(sentence.node);
  if (day.more) {
    const onlyInMore = Boolean(words.length || language) && matches.every((s) => s.isMore);
    if (onlyInMore !== Boolean(day.opened)) day.more.open = day.opened = onlyInMore;
    day.more.hidden = day.sentences.every((s) => !s.isMore || s.node.hidden);
  }
  return day.sentences.length ? matches.length > 0 : inLanguage(day.node) && hasWords("");
}

function highlight(words) {
  if (!window.CSS?.highlights) return;
  const found = new Highlight();
  const selector = ".day:not([hidden]) :is(.text, .original)";
  for (const { firstChild: text } of words.length ? all(document, selector) : []) {
    // Folded unit by unit, so that offsets stay those of the page's own text.
    const plain = (text?.data ?? "").replace(/[^ -@]/g, (unit) => folded(unit)[0] ?? unit);
    for (const word of words) {
      for (let at = plain.indexOf(word); at >= 0; at = plain.indexOf(word, at + word.length)) {
        const [startOffset, endOffset] = [at, at + word.length];
        found.add(new StaticRange({ startContainer: text, endContainer: text, startOffset, endOffset }));
      }
    }
  }
  CSS.highlights.set("found", found);
}

function update() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const day of days) {
    const wanted =
      filterDay(day, words, byId("language").value) &&
      Number(day.node.dataset.rank) <= byId("days").valueAsNumber &&
      (!byId("unreported").checked || day.node.matches(".unreported"));
    day.node.hidden = !wanted;
    day.mark?.classList.toggle("off", !wanted);
    shown += wanted;
  }
  byId("entries").classList.toggle("no-originals", !byId("originals").checked);
  byId("status").textContent = byId("status").dataset.phrase.replace("#", shown);
  byId("no-match").hidden = shown > 0;
  highlight(words);
}

byId("controls").addEventListener("input", update);
byId("controls").hidden = false;
update();
