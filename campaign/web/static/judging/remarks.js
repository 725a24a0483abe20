// The note and the marked passages of the document in view.
// Until they go out with a grade, they are a draft in this browser.

import { byId, element, setup } from "./page.js";
import { paint } from "./passages.js";
import { pairOf } from "./stock.js";

// The server's limits, which would otherwise refuse the grade along with them.
const MOST_PASSAGES = 100;
const LONGEST_PASSAGE = 10_000;

const note = byId("note");
let item = null;
let passages = [];

const draftName = (owner) => `${setup.store}/draft/${pairOf(owner)}`;
const withoutNul = (text) => text.replaceAll("\0", "").toWellFormed();

export const remarks = () => ({ note: withoutNul(note.value).trim(), passages: passages.map(withoutNul) });

export const hasDraft = (owner) => localStorage.getItem(draftName(owner)) !== null;

export const dropDraft = (owner) => localStorage.removeItem(draftName(owner));

const keepDraft = () => localStorage.setItem(draftName(item), JSON.stringify(remarks()));

export function restoreDraft(owner, draft) {
  if (draft.note || draft.passages.length) localStorage.setItem(draftName(owner), JSON.stringify(draft));
}

function setPassages(list) {
  passages = list;
  showPassages();
  // As the note's box does when it is left.
  byId("remarks").dispatchEvent(new Event("change"));
  keepDraft();
}

function showPassages() {
  const rows = passages.map((passage) => {
    const remove = element("button", { className: "remove", ariaLabel: `Unmark: ${passage.slice(0, 60)}` }, "×");
    remove.onclick = () => setPassages(passages.filter((each) => each !== passage));
    return element("li", {}, element("q", { dir: "auto" }, passage), remove);
  });
  byId("passages").replaceChildren(...rows);
  paint(passages);
}

// Marking what is marked already unmarks it. Returns what to tell the assessor.
export function toggle(chosen) {
  if (chosen.every((each) => passages.includes(each))) {
    setPassages(passages.filter((each) => !chosen.includes(each)));
    return "Passage unmarked.";
  }
  const all = [...new Set([...passages, ...chosen])];
  if (all.length > MOST_PASSAGES || all.some((each) => each.length > LONGEST_PASSAGE)) return "Too much to mark.";
  setPassages(all);
  return "Passage marked.";
}

export function show(shown) {
  item = shown;
  const source = item ? (JSON.parse(localStorage.getItem(draftName(item))) ?? item.own) : { note: "", passages: [] };
  Object.assign(note, { value: source.note, disabled: !item });
  passages = source.passages;
  byId("remarks").classList.toggle("open", Boolean(source.note));
  showPassages();
}

export function focusNote() {
  byId("remarks").classList.add("open");
  note.focus();
}

export const repaint = () => paint(passages);

note.addEventListener("input", keepDraft);
