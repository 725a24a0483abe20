// How far the assessor has come, in the topic and in all, and how long the rest will take.

import { byId, number } from "./page.js";

function roughly(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return minutes < 90 ? `${minutes} min` : `${number(Math.round(minutes / 30) / 2)} h`;
}

export function show(progress, topic) {
  if (!progress) return;
  const sum = (name) => progress.topics.reduce((total, each) => total + each[name], 0);
  const all = { done: sum("done"), total: sum("total") };
  const here = progress.topics.find((each) => each.topic === topic);
  const { done, total } = here ?? all;
  byId("topic-progress").textContent = `${number(done)} of ${number(total)}${here ? " in this topic" : ""}`;
  Object.assign(byId("meter"), { max: total || 1, value: done });
  const left = all.total - all.done;
  const time = left && progress.seconds_each !== null ? ` · about ${roughly(left * progress.seconds_each)}` : "";
  byId("all-progress").textContent = `${number(left)} left in all${time}`;
}
