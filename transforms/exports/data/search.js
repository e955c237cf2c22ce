"use strict";
const byId = (id) => document.getElementById(id);
const all = (root, selector) => [...root.querySelectorAll(selector)];

const ALIKE = Object.fromEntries(
  ["''’‘ʼ`´", '""“”„«»', "--‐‑–—", "ييىی", "ككک", "ههةۀ", "ooø", "llł", "ddđ", "iiı", "σσς"].flatMap(
    ([plain, , ...others]) => others.map((other) => [other, plain]),
  ),
);
for (const zero of "٠۰०০੦૦୦௦౦೦൦๐໐၀០") {
  for (let n = 0; n < 10; n++) ALIKE[String.fromCharCode(zero.charCodeAt(0) + n)] = String(n);
}
// Accents, Hebrew and Arabic vowel signs, hamza, and marks that only shape letters.
const UNSEEN = /[\u0300-\u036f\u0591-\u05c7\u0621\u0640\u064b-\u065f\u0670\u093c\u200c-\u200f]/g;
const plainLetter = (letter) =>
  (ALIKE[letter] ??= [...letter.normalize("NFKD").replace(UNSEEN, "").toLowerCase()]
    .map((part) => ALIKE[part] ?? part)
    .join("")
    .replace("ß", "ss"));
const folded = (text) => text.replace(/[^ -@a-z]/g, plainLetter);

const monthNames = Array.from({ length: 12 }, (_, month) =>
  [document.documentElement.lang, "en"].flatMap((language) =>
    [{ month: "long" }, { month: "long", day: "numeric" }].map((fields) => {
      const format = new Intl.DateTimeFormat(language, { ...fields, calendar: "gregory" });
      const parts = format.formatToParts(new Date(2001, month, 15));
      return folded(parts.find((part) => part.type === "month").value);
    }),
  ),
);
const monthOf = (word) =>
  word?.length > 2 ? 1 + monthNames.findIndex((names) => names.some((n) => n.startsWith(word))) : 0;

// A number matches as a whole, so that 20 is not found in 2011.
function patternOf(phrase) {
  const quoted = phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/ /g, "\\s+");
  const spaced = quoted.replace(/'/g, "\\s?'");
  return new RegExp(`${/^\d/.test(phrase) ? "(?<!\\d)" : ""}${spaced}${/\d$/.test(phrase) ? "(?!\\d)" : ""}`, "g");
}

// "March 20", "20th March" or "20 de marzo" at the start of these words.
function dayAt(words) {
  const bare = words.slice(0, 3).map((word) => word.replace(/[.,]$/, ""));
  const number = (word) => /^(\d\d?)(?:st|nd|rd|th|er)?$/.exec(word ?? "")?.[1];
  const forms = [[0, 1], [1, 0], ...(bare[1]?.length < 3 && !number(bare[1]) ? [[0, 2]] : [])];
  for (const [day, month] of forms) {
    if (number(bare[day]) && monthOf(bare[month])) {
      const parts = [monthOf(bare[month]), number(bare[day])].map((n) => String(n).padStart(2, "0"));
      const length = Math.max(day, month) + 1;
      return { length, ending: `-${parts.join("-")}`, phrase: words.slice(0, length).join(" ").replace(/,$/, "") };
    }
  }
}

// Words, phrases in quotation marks, and days. An entry must have them all.
function termsOf(query) {
  const terms = [];
  for (const [, phrase, loose] of folded(query).matchAll(/"([^"]*)"?|([^"]+)/g)) {
    const words = (phrase ?? loose).split(/\s+/).filter(Boolean);
    while (words.length) {
      const day = dayAt(words);
      const isDay = day && (phrase === undefined || day.length === words.length);
      const taken = words.splice(0, isDay ? day.length : phrase === undefined ? 1 : words.length);
      terms.push({ pattern: patternOf(isDay ? day.phrase : taken.join(" ")), ending: isDay && day.ending });
    }
  }
  return terms;
}

const has = (text, term) => text.search(term.pattern) >= 0;

function highlight(nodes, terms) {
  if (!window.CSS?.highlights) return;
  const found = new Highlight();
  for (const { firstChild: text } of nodes) {
    // For each folded character, where it stands in the page's own text.
    const pieces = (text?.data ?? "").split("").map(folded);
    const places = pieces.flatMap((piece, place) => Array(piece.length).fill(place));
    for (const match of terms.flatMap((term) => [...pieces.join("").matchAll(term.pattern)])) {
      const [startOffset, endOffset] = [places[match.index], places[match.index + match[0].length - 1] + 1];
      found.add(new StaticRange({ startContainer: text, endContainer: text, startOffset, endOffset }));
    }
  }
  CSS.highlights.set("found", found);
}
