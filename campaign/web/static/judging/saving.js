// Shows what is unsaved and why: the indicator, the banner and the list behind them.

import * as courier from "./courier.js";
import { byId, counted, element, number, setText } from "./page.js";

const CAUSES = {
  offline: "The server cannot be reached.",
  "signed-out": "Your session has ended.",
  storage: "This browser cannot store your changes. Allow site data, or free some disk space.",
};

let listed;

function explanation({ trouble }, refused) {
  const sentences = trouble ? [CAUSES[trouble]] : [];
  if (trouble && trouble !== "storage") {
    const when = trouble === "offline" ? "when it is back" : "when you have signed in again";
    sentences.push(`Your work is kept in this browser and sent ${when}.`);
  }
  if (refused) sentences.push(`The server refused ${counted(refused, "change")}.`);
  return sentences.join(" ");
}

function row(change) {
  const { topic, document: id, note } = change.body;
  const line = element("li", {}, element("strong", {}, change.label), ` ${id ? `${id}, ` : ""}topic ${topic}`);
  if (note) line.append(element("p", { className: "muted small", dir: "auto" }, note));
  if (!change.refusal) return line;
  const again = element("button", { className: "small", onclick: () => courier.sendAgain(change) }, "Try again");
  const drop = element("button", { className: "small danger" }, "Discard");
  drop.onclick = () => confirm("Discard this change for good?") && courier.discard(change);
  line.append(element("p", { className: "error" }, change.refusal), element("div", { className: "row" }, again, drop));
  return line;
}

function showList(changes) {
  const state = JSON.stringify(changes.map((change) => [change.id, change.refusal]));
  if (state === listed) return;
  listed = state;
  const lead = changes.length ? "This browser keeps these until the server has them." : "The server has everything.";
  setText(byId("unsaved-lead"), lead);
  byId("unsaved-list").replaceChildren(...changes.map(row));
}

// The page stays dead until it is loaded again, so nobody reads it or grades under the wrong name.
function lock() {
  const notice = element("div", { className: "locked" }, byId("stranger").content.cloneNode(true));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const part of document.body.children) part.hidden = true;
  document.body.append(notice);
}

export const isLocked = () => Boolean(document.querySelector(".locked"));

function show() {
  const { changes, trouble } = courier.status;
  if (isLocked()) return;
  if (trouble === "stranger") return lock();
  const refused = changes.filter((change) => change.refusal).length;
  const tone = refused || trouble === "storage" ? "bad" : trouble ? "warn" : changes.length ? "" : "good";
  byId("saving").className = `saving ${tone}`;
  setText(byId("saving-text"), changes.length ? `${number(changes.length)} unsaved` : "All saved");
  Object.assign(byId("trouble"), { hidden: !trouble && !refused, className: `notice trouble ${tone}` });
  setText(byId("trouble-text"), explanation(courier.status, refused));
  byId("sign-in-again").hidden = trouble !== "signed-out";
  byId("show-unsaved").hidden = !changes.length;
  setText(byId("show-unsaved"), `Show ${number(changes.length)} unsaved`);
  if (byId("unsaved").open) showList(changes);
}

courier.on("status", show);

for (const opener of ["saving", "show-unsaved"]) {
  byId(opener).onclick = () => {
    showList(courier.status.changes);
    byId("unsaved").showModal();
  };
}

// Nothing would be lost, but it would wait for this person's next visit, which may never come.
addEventListener("beforeunload", (event) => {
  const { changes, trouble } = courier.status;
  if (trouble && !isLocked() && changes.some((change) => !change.refusal)) event.preventDefault();
});
