// Passages of the document as text: reading them off the selection, and painting them where they stand.

import { byId } from "./page.js";

const blocks = () => [...byId("document").querySelectorAll(".block")];

function offsetIn(block, node, offset) {
  const before = new Range();
  before.setStart(block, 0);
  before.setEnd(node, offset);
  return before.toString().length;
}

// One passage for each paragraph that the selection touches.
export function selected() {
  const selection = getSelection();
  if (selection.isCollapsed) return [];
  const range = selection.getRangeAt(0);
  const parts = blocks().filter((block) => range.intersectsNode(block)).map((block) => {
    const start = block.contains(range.startContainer) ? offsetIn(block, range.startContainer, range.startOffset) : 0;
    const end = block.contains(range.endContainer) ? offsetIn(block, range.endContainer, range.endOffset) : undefined;
    return block.textContent.slice(start, end).trim();
  });
  return parts.filter(Boolean);
}

export function sentenceAround(hit) {
  const block = hit.closest(".block");
  const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" }).segment(block.textContent);
  return sentences.containing(offsetIn(block, hit, 0)).segment.trim();
}

function rangeOf(block, start, end) {
  const range = new Range();
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  for (let at = 0, node; at < end && (node = walker.nextNode()); at += node.length) {
    if (at <= start && start < at + node.length) range.setStart(node, start - at);
    if (end <= at + node.length) range.setEnd(node, end - at);
  }
  return range;
}

// A passage is kept as its words, so it is painted at their first place in each paragraph that has them.
export function paint(passages) {
  const ranges = passages.flatMap((passage) =>
    blocks().flatMap((block) => {
      const start = block.textContent.indexOf(passage);
      return start < 0 ? [] : [rangeOf(block, start, start + passage.length)];
    }),
  );
  CSS.highlights?.set("passage", new Highlight(...ranges));
}
