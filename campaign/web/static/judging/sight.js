// Whether the assessor can have seen the document: it has been painted, and for longer than a slip of the finger.

const GLANCE_MS = 200;
// Long enough to break the rhythm of someone who has not noticed that the topic changed.
const NEW_TOPIC_MS = 900;

let showing = null;

export function lose() {
  showing = null;
  delete document.body.dataset.seen;
}

export function begin(isNewTopic) {
  lose();
  const mine = (showing = { since: null, seenAt: Infinity });
  // A hidden tab gets no frames, so the clock starts only when the document is on a screen.
  requestAnimationFrame(() => {
    mine.since = performance.now();
    const seen = () => {
      mine.seenAt = performance.now();
      if (showing === mine) document.body.dataset.seen = "";
    };
    setTimeout(seen, isNewTopic ? NEW_TOPIC_MS : GLANCE_MS);
  });
}

// `pressedAt` is the event's own time: a key that waited while the page was busy was not meant for this document.
export const hadSeen = (pressedAt) => Boolean(showing) && pressedAt >= showing.seenAt - 1;

export const secondsSpent = () => (performance.now() - showing.since) / 1000;
