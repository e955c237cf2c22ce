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
function plainLetter(letter) {
  const small = letter.toLowerCase();
  ALIKE[small] ??= [...small.normalize("NFKD").replace(UNSEEN, "")]
    .map((part) => ALIKE[part] ?? part)
    .join("")
    .replace("ß", "ss");
  return small === letter ? ALIKE[small] : ALIKE[small].toUpperCase();
}
const folded = (text) => text.replace(/[^ -~]/g, plainLetter);

const monthNames = Array.from({ length: 12 }, (_, month) =>
  [document.documentElement.lang, "en"].flatMap((language) =>
    [{ month: "long" }, { month: "long", day: "numeric" }].map((fields) => {
      const format = new Intl.DateTimeFormat(language, { ...fields, calendar: "gregory" });
      const parts = format.formatToParts(new Date(2001, month, 15));
      return folded(parts.find((part) => part.type === "month").value).toLowerCase();
    }),
  ),
);
const monthOf = (word) =>
  word?.length > 2 ? 1 + monthNames.findIndex((names) => names.some((n) => n.startsWith(word))) : 0;

const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{scx=${script}}`)
  .join("");
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{M}]`;
const IS_LETTER = new RegExp(LETTER, "u");
// Arabic and Hebrew join "and", "in" and "the" to the front of a word.
const JOINED = [[/^\p{sc=Arabic}{3}/u, "[وف]?[بكل]?(?:ال|ل)?"], [/^\p{sc=Hebrew}{3}/u, "ו?ש?[בכלמ]?ה?"]];
const piecesOf = (text) => text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

// Whole words and numbers, with any punctuation between them. Korean joins its particles to the end.
function patternOf(text, isUnfinished = false) {
  const pieces = piecesOf(text);
  if (!pieces.length) return new RegExp(text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"), "g");
  const letters = [...pieces.join("")];
  const [first, last] = [letters[0], letters.at(-1)];
  const joined = JOINED.find(([script]) => script.test(pieces[0]))?.[1] ?? "";
  const before = /\d/.test(first) ? "(?<!\\d)" : IS_LETTER.test(first) ? `(?<=(?<!${LETTER})${joined})` : "";
  const isOpen = isUnfinished || !IS_LETTER.test(last) || /\p{sc=Hangul}/u.test(last);
  const after = /\d/.test(last) ? "(?!\\d)" : isOpen ? "" : `(?!(?!\\p{sc=Hangul})${LETTER})`;
  // "UN" is also "U.N.", and is not the Spanish "un". "NATO" is also "Nato".
  if (/^\p{Lu}{2,4}$/u.test(letters.join(""))) {
    const spelled = letters.map((each, n) => (n && letters.length > 2 ? `[${each}${each.toLowerCase()}]` : each));
    return new RegExp(before + spelled.join("\\.?") + after, "gu");
  }
  return new RegExp(before + pieces.join("[\\p{P}\\p{S}\\s]+") + after, "giu");
}

// "March 20", "20th March" or "20 de marzo" at the start of these words.
function dayAt(words) {
  const bare = words.slice(0, 3).map((word) => piecesOf(word).join(" ").toLowerCase());
  const number = (word) => /^(\d\d?)(?:st|nd|rd|th|er)?$/.exec(word ?? "")?.[1];
  const forms = [[0, 1], [1, 0], ...(bare[1]?.length < 3 && !number(bare[1]) ? [[0, 2]] : [])];
  for (const [day, month] of forms) {
    if (number(bare[day]) && monthOf(bare[month])) {
      const parts = [monthOf(bare[month]), number(bare[day])].map((n) => String(n).padStart(2, "0"));
      const length = Math.max(day, month) + 1;
      return { length, ending: `-${parts.join("-")}`, phrase: words.slice(0, length).join(" ") };
    }
  }
}

// Words, phrases in quotation marks, and days. An entry must have them all.
function termsOf(query, isOnThePage) {
  const terms = [];
  for (const [, phrase, loose] of folded(query).matchAll(/"([^"]*)"?|([^"]+)/g)) {
    const words = (phrase ?? loose).split(/[\s、。،;]|,(?!\d)/).filter((word) => piecesOf(word).length);
    while (words.length) {
      const day = dayAt(words);
      const isDay = day && (phrase === undefined || day.length === words.length);
      const text = words.splice(0, isDay ? day.length : phrase === undefined ? 1 : words.length).join(" ");
      terms.push({ text, pattern: patternOf(text), ending: isDay && day.ending });
    }
  }
  // The page does not go blank while a long word is being typed.
  const last = terms.at(-1);
  if (last && !last.ending && /\p{L}\p{Ll}{3}$/u.test(query) && !isOnThePage(last)) {
    last.pattern = patternOf(last.text, true);
  }
  return terms.length || !/[^\s"]/.test(query) ? terms : [{ pattern: patternOf(folded(query).trim()) }];
}

// Equal for two spellings of a date that differ in case, spacing or punctuation.
const dateKey = (text) => (folded(text).toLowerCase().match(/\d+|\p{L}+/gu) ?? []).join(" ");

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
