// The topic's wording and the assessor's own terms.

import { setTerms } from "./changes.js";
import { fail } from "./courier.js";
import { byId, element } from "./page.js";
import { settingOf } from "./scripts.js";

const MOST_TERMS = 50;
const LONG_TITLE = 100;
const LIT_MS = 5000;

let brief;
let drawn;
let dimming;

export const titleOf = ({ fields }) => fields.title || fields.query || Object.values(fields)[0] || "";

function termChip(term) {
  const remove = element("button", { type: "button", className: "remove", ariaLabel: `Remove ${term}` }, "×");
  remove.onclick = () => setTerms(brief.topic, brief.terms.filter((each) => each !== term)).catch(fail);
  return element("li", {}, element("bdi", {}, term), remove);
}

export function show(shown) {
  byId("topic").hidden = !shown;
  if (shown?.topic !== brief?.topic) byId("topic-panel").scrollTop = 0;
  brief = shown;
  if (!brief || drawn === JSON.stringify(brief)) return;
  drawn = JSON.stringify(brief);
  const title = titleOf(brief);
  byId("topic-id").textContent = brief.topic;
  byId("topic-title").classList.toggle("long", title.length > LONG_TITLE);
  Object.assign(byId("topic-title"), { textContent: title, ...settingOf(title) });
  byId("reworded").hidden = !brief.judged_before_rewording;
  const rows = Object.entries(brief.fields)
    .filter(([, text]) => text && text !== title)
    .flatMap(([name, text]) => [element("dt", {}, name.replaceAll("_", " ")), element("dd", settingOf(text), text)]);
  byId("topic-fields").replaceChildren(...rows);
  byId("terms").replaceChildren(...brief.terms.map(termChip));
}

// It outlasts the topic's first document, which someone in a rhythm may have graded before they look up.
export function lightUp() {
  byId("topic-panel").classList.add("lit");
  clearTimeout(dimming);
  dimming = setTimeout(() => byId("topic-panel").classList.remove("lit"), LIT_MS);
}

const box = byId("term");
box.addEventListener("input", () => box.setCustomValidity(""));

byId("terms-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = box.value.split(/[,，、،]/).map((term) => term.trim().replace(/\s+/g, " "));
  const terms = [...new Set([...brief.terms, ...typed.filter(Boolean)])];
  if (terms.length > MOST_TERMS) {
    box.setCustomValidity(`A topic keeps at most ${MOST_TERMS} terms. Remove some first.`);
    return box.reportValidity();
  }
  box.value = "";
  setTerms(brief.topic, terms).catch(fail);
});
