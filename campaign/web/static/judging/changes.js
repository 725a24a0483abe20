// Turns what the assessor does into changes for the outbox, and remembers them for undoing.

import * as courier from "./courier.js";
import { gradeName, isLeftOver, setup } from "./page.js";
import { pairOf } from "./stock.js";

// Newest last. What was judged before the page opened can be undone too, and the server then says what stands.
let undoable = setup.back ? [] : setup.trail.map(([topic, document]) => ({ body: { topic, document } }));

// crypto.randomUUID needs HTTPS, which a server on a local network may lack.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

async function make(path, item, label, own, body, more = {}) {
  // A device whose clock is behind must still be able to revise a grade.
  const order = Math.max(Date.now(), item.own.order + 1);
  const change = {
    ...{ path, label, madeAt: Date.now(), ...more },
    body: { topic: item.topic, document: item.document, key: newKey(), order, ...body },
    before: item.own,
    after: { ...item.own, ...own, order },
  };
  await courier.send(change);
  return change;
}

// `said` holds grade, cannot_judge, note and passages.
export async function judge(item, said, seconds) {
  const label = said.cannot_judge ? "Cannot judge" : gradeName(said.grade);
  undoable.push(await make("judgments", item, label, { ...said, skipped: false }, { ...said, seconds }));
  return label;
}

export async function skip(item) {
  undoable.push(await make("queue/skip", item, "Skipped", { skipped: true }, { skipped: true }));
}

export const setTerms = (topic, terms) =>
  courier.send({ path: "queue/terms", label: "Terms to highlight", body: { topic, terms, key: newKey() } });

export const lastChanged = () => undoable.length && pairOf(undoable.at(-1).body);

export async function undo(item) {
  const last = undoable.at(-1);
  const own = { ...(last.before ?? { grade: null, cannot_judge: false }), skipped: false };
  const [path, body] = last.path === "queue/skip" ? [last.path, { skipped: false }] : ["judgments/undo", {}];
  await make(path, item, "Undo", own, body, { undoes: last.body.key });
  undoable = undoable.filter((each) => each !== last);
}

// The server undoes a pair's last judgment, which from here on is not the one that this tab remembers.
function forget(change) {
  undoable = undoable.filter((each) => pairOf(each.body) !== pairOf(change.body));
}

courier.on("refused", forget);
courier.on("added", (change, madeHere) => madeHere || forget(change));
courier.on("saved", (change, answer) => {
  if (answer.status === "superseded" || isLeftOver(change)) forget(change);
  // The page was written without it, yet it is the last thing that the assessor did.
  if (answer.status === "saved" && isLeftOver(change) && change.path === "judgments") undoable.push(change);
});
