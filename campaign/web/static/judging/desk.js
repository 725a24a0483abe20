// The judging page: what each command does.

import * as changes from "./changes.js";
import * as courier from "./courier.js";
import { currentHit, jump } from "./hits.js";
import { isTyping, listen } from "./keys.js";
import { byId, isLeftOver } from "./page.js";
import { selected, sentenceAround } from "./passages.js";
import * as remarks from "./remarks.js";
import { isLocked } from "./saving.js";
import * as sight from "./sight.js";
import { fetchItem, isJudged, loaded, pairOf } from "./stock.js";
import { resize } from "./text-size.js";
import * as trail from "./trail.js";
import * as view from "./view.js";

const { say } = view;
let turn = Promise.resolve();

// Writing to the outbox takes a moment, and commands must not overtake each other meanwhile.
function inTurn(act) {
  turn = turn.then(act).catch((failure) => {
    courier.fail(failure);
    say(failure.kind ? "That needs the server, which cannot be reached." : "That was not stored.", "error");
    view.render(true);
  });
}

// From this moment no press is taken for the document in view: a quick one after "undo" is meant for another.
function leave(act) {
  sight.lose();
  inTurn(async () => {
    await act();
    view.moved();
  });
}

// Store something about the document in view, then go on to the next.
function decide(event, store) {
  const item = view.inView();
  if (!item) return;
  // The second half of a slow double click is no decision about the next document.
  const isSlip = event.detail === 2 && event.pointerType !== "touch";
  if (isSlip || !sight.hadSeen(event.timeStamp)) return say("Too soon: that press was ignored.", "error");
  const [pair, seconds, said, wasAtFront] = [pairOf(item), sight.secondsSpent(), remarks.remarks(), trail.atFront()];
  leave(async () => {
    const label = await store(loaded(pair) ?? item, said, seconds);
    trail.passed(pair);
    if (!wasAtFront) trail.step(1);
    say(`${item.document}: ${label}.`);
  });
}

const judge = (event, verdict) =>
  decide(event, async (item, said, seconds) => {
    const label = await changes.judge(item, { ...verdict, ...said }, seconds);
    remarks.dropDraft(item);
    return label;
  });

async function undo() {
  const pair = changes.lastChanged();
  if (!pair) return say("There is nothing to undo.");
  const item = loaded(pair) ?? (await fetchItem(pair));
  const { note, passages } = item.own;
  await changes.undo(item);
  const isToDo = !isJudged(loaded(pair).own);
  // Taking a grade back must not cost the note that went with it.
  if (isToDo) remarks.restoreDraft(item, { note, passages });
  trail.revisit(pair, isToDo);
  say(`${item.document}: undone.`);
}

function go(by) {
  leave(() => {
    const item = view.inView();
    const isPassing = by > 0 && trail.atFront() && item && isJudged(item.own);
    if (isPassing) trail.passed(pairOf(item));
    const isStuck = by < 0 ? trail.atStart() : trail.atFront() && !isPassing;
    const hint = by < 0 ? "Earlier judgments are in your list (L)." : "Grade this one, or skip it (S).";
    say(isStuck ? hint : "");
    trail.step(by);
  });
}

function mark() {
  const chosen = selected();
  if (!chosen.length && currentHit()) chosen.push(sentenceAround(currentHit()));
  say(chosen.length ? remarks.toggle(chosen) : "Select some text first, or jump to a hit (J).");
  getSelection().removeAllRanges();
}

const commands = {
  grade(event, grade) {
    if (view.canGrade()) judge(event, { grade, cannot_judge: false });
    else if (view.inView()) say("There is no text to grade.", "error");
  },
  cannotJudge: (event) => judge(event, { grade: null, cannot_judge: true }),
  skip(event) {
    if (view.inView() && isJudged(view.inView().own)) go(1);
    else decide(event, (item) => changes.skip(item).then(() => "skipped for later"));
  },
  undo: () => leave(undo),
  back: () => go(-1),
  forward: () => go(1),
  resume: () => go(Infinity),
  mark,
  note: remarks.focusNote,
  terms: () => byId("term").focus(),
  leaveBox: view.focusDocument,
  nextHit: () => jump(1),
  previousHit: () => jump(-1),
  larger: () => resize(1),
  smaller: () => resize(-1),
  list: () => inTurn(() => byId("list").click()),
  help: () => byId("help").showModal(),
  readElsewhere: view.allowGrading,
};

const run = (command, event, grade) => isLocked() || commands[command](event, grade);
listen(run);

for (const button of document.querySelectorAll("[data-command], [data-grade]")) {
  const { command = "grade", grade } = button.dataset;
  // A click must leave the selection to be marked, and must not leave the focus where Space would grade again.
  button.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (isTyping()) view.focusDocument();
  });
  button.addEventListener("click", (event) => run(command, event, Number(grade)));
}

// On a document that has its grade already, a changed note or passage is saved by itself.
byId("remarks").addEventListener("change", () => {
  const [item, said] = [view.inView(), remarks.remarks()];
  inTurn(async () => {
    const { own } = (item && loaded(pairOf(item))) ?? {};
    if (!own || !isJudged(own)) return;
    if (said.note === own.note && JSON.stringify(said.passages) === JSON.stringify(own.passages)) return;
    await changes.judge({ ...item, own }, { grade: own.grade, cannot_judge: own.cannot_judge, ...said });
    remarks.dropDraft(item);
  });
});

courier.on("added", (change, madeHere) => {
  if (!madeHere && change.after && (isJudged(change.after) || change.after.skipped)) trail.passed(pairOf(change.body));
  if (!madeHere || !change.after) view.render();
});
courier.on("saved", (change, answer) => {
  if (isLeftOver(change) && change.path === "judgments") trail.passed(pairOf(change.body));
  if (answer.status === "superseded") say(`${answer.document}: a later judgment of yours stands instead.`, "error");
});
courier.on("drained", async () => {
  await view.loadNearby();
  await view.loadQueue();
  view.render();
});

view.render();
courier.deliver();
