// Sets a document on the page, with its highlights, its marked passages and its summary.

import { element } from "./page.js";
import { directionOf, languageOf } from "./scripts.js";

// More would push the text out of view, so they follow it.
const FIELDS_ON_TOP = 6;

// The server counts code points, and JavaScript counts UTF-16 units.
function unitsOf(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return (offset) => offsets[offset];
}

// The text from `start` to `end`, in code points, with its terms marked.
function highlighted({ text, marks }, start = 0, end = Infinity) {
  const unit = unitsOf(text);
  const nodes = new DocumentFragment();
  let at = start;
  for (const [from, to, own] of marks.filter(([from]) => from >= start && from < end)) {
    nodes.append(text.slice(unit(at), unit(from)));
    nodes.append(element("mark", { className: own ? "own" : "" }, text.slice(unit(from), unit(to))));
    at = to;
  }
  nodes.append(text.slice(unit(at), unit(end)));
  return nodes;
}

function jumpTo(target, block, start) {
  const hit = target.querySelectorAll("mark")[block.marks.findIndex(([from]) => from >= start)];
  (hit ?? target).dispatchEvent(new Event("choose", { bubbles: true }));
}

function summaryOf({ blocks, summary }, targets) {
  const passages = summary.map(([index, start, end]) => {
    const block = blocks[index];
    const link = element("a", { href: "#pane", dir: directionOf(block.text) }, highlighted(block, start, end));
    link.onclick = (event) => {
      event.preventDefault();
      jumpTo(targets[index], block, start);
    };
    return element("li", {}, link);
  });
  const title = element("p", { className: "eyebrow", lang: "en" }, "Best passages for this topic");
  return element("nav", { className: "summary", ariaLabel: "Best passages" }, title, element("ul", {}, ...passages));
}

export function setDocument(article, display) {
  const { blocks, summary, fully_marked } = display;
  const tags = { headline: "h2", field: "dd", paragraph: "p" };
  const [head, fields, body] = [new DocumentFragment(), element("dl", { className: "facts" }), new DocumentFragment()];
  const targets = blocks.map((block) => {
    const target = element(tags[block.kind], { className: "block", dir: directionOf(block.text) }, highlighted(block));
    if (block.kind === "field") fields.append(element("dt", { dir: "auto" }, block.name));
    ({ headline: head, field: fields, paragraph: body })[block.kind].append(target);
    return target;
  });
  if (fields.firstChild) (fields.children.length > 2 * FIELDS_ON_TOP ? body : head).append(fields);
  if (summary.length) head.append(summaryOf(display, targets));
  if (!fully_marked) {
    head.append(element("p", { className: "notice" }, "Only the first part of this long document is highlighted."));
  }
  article.lang = languageOf(blocks.slice(0, 20).reduce((sample, block) => sample + block.text.slice(0, 500), ""));
  article.replaceChildren(head, body);
}
