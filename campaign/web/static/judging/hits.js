// Jumping from one highlighted term to the next.

import { byId, counted, number } from "./page.js";

let hits = [];
let index = -1;

export const currentHit = () => hits[index];

export function reset() {
  hits = [...byId("document").querySelectorAll(".block mark")];
  index = -1;
  byId("hit-count").textContent = byId("paper").hidden ? "" : hits.length ? counted(hits.length, "hit") : "No hits";
  return hits.length;
}

function choose(chosen) {
  currentHit()?.classList.remove("current");
  index = chosen;
  currentHit().classList.add("current");
  currentHit().scrollIntoView({ block: "center" });
  byId("hit-count").textContent = `${number(index + 1)} of ${number(hits.length)}`;
}

// After scrolling by hand, the jump starts from what is in view.
export function jump(by) {
  if (!hits.length) return;
  const view = byId("pane").getBoundingClientRect();
  const topOf = (hit) => hit.getBoundingClientRect().top;
  const isInView = currentHit() && topOf(currentHit()) >= view.top && topOf(currentHit()) <= view.bottom;
  if (isInView) choose((index + by + hits.length) % hits.length);
  else if (by > 0) choose(Math.max(0, hits.findIndex((hit) => topOf(hit) >= view.top)));
  else choose((hits.findLastIndex((hit) => topOf(hit) < view.bottom) + hits.length) % hits.length);
}

byId("document").addEventListener("choose", ({ target }) => {
  if (hits.includes(target)) choose(hits.indexOf(target));
  else target.scrollIntoView({ block: "center" });
  byId("pane").focus({ preventScroll: true });
});
