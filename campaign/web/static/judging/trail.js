// Where the assessor is: somewhere along the pairs that they have been through, or at the front of the queue.

import { setup } from "./page.js";
import { stock } from "./stock.js";

// When a list is revised, the trail is that list and there is no queue beyond it.
export const isRevising = Boolean(setup.back);

let trail = setup.trail.map((pair) => pair.join(" "));
let position = setup.start ?? trail.length;
// The front stays put while it is being read, however the queue is ordered meanwhile.
let front;

export const atFront = () => position === trail.length;
export const atStart = () => position === 0;
export const place = () => ({ position, length: trail.length });
export const ahead = () => trail[position + 1];

export function current() {
  if (!atFront()) return trail[position];
  return isRevising ? undefined : (front ??= stock.upcoming[0]);
}

export function step(by) {
  position = Math.max(0, Math.min(position + by, trail.length));
}

function rearrange(pair, ...last) {
  const viewed = trail[position];
  trail = [...trail.filter((each) => each !== pair), ...last];
  position = trail.includes(viewed) ? trail.indexOf(viewed) : trail.length;
}

// The pair has been graded, passed on or skipped, here or in another tab.
export function passed(pair) {
  if (isRevising) return;
  if (pair === front || !trail.includes(pair)) rearrange(pair, pair);
  if (pair === front) front = undefined;
}

// Go to a pair whose last change was undone. If it is now to do again, it is the front.
export function revisit(pair, isToDo) {
  if (isToDo && !isRevising) {
    rearrange(pair);
    [front, position] = [pair, trail.length];
  } else {
    position = trail.indexOf(pair) < 0 ? trail.length : trail.indexOf(pair);
  }
}
