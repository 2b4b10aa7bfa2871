// Plays a take's figure, with the controls under it.

import { byId, Latest, requestJson } from "./common.js";
import { Figure } from "./figure.js";

export const figure = new Figure(byId("figure"));
const [play, scrub, speed] = ["play", "scrub", "speed"].map(byId);
const loading = new Latest((message) => veil(message, "error"));
let sketch = null;
let frame = 0;
let animation = null;

function veil(text, className = "hint") {
  Object.assign(byId("veil"), { textContent: text, className });
}

function seek(wanted) {
  const last = sketch.frames - 1;
  frame = Math.min(Math.max(wanted, 0), last);
  scrub.value = Math.round(frame);
  const number = scrub.value.padStart(String(last).length, "\u2007");
  byId("time").textContent = `${(frame / sketch.fps).toFixed(2)} s · frame ${number} of ${last}`;
  figure.draw(Math.min((frame * sketch.rate) / sketch.fps, sketch.samples - 1));
}

function setPlaying(playing) {
  cancelAnimationFrame(animation);
  animation = null;
  play.textContent = playing ? "Pause" : "Play";
  let before;
  const tick = (now) => {
    const next = frame + (Math.min(now - (before ?? now), 250) / 1000) * sketch.fps * speed.value;
    seek(frame === sketch.frames - 1 ? 0 : next);
    before = now;
    animation = requestAnimationFrame(tick);
  };
  if (playing) animation = requestAnimationFrame(tick);
}

export function toggle() {
  setPlaying(sketch !== null && animation === null);
}

export function step(frames) {
  setPlaying(false);
  if (sketch) seek(Math.round(frame) + frames);
}

export function clear(message = "", className) {
  loading.abort();
  setPlaying(false);
  figure.show((sketch = null));
  play.disabled = scrub.disabled = true;
  scrub.value = 0;
  byId("time").textContent = "";
  veil(message, className);
}

/** After the file has changed, the new figure carries on from the same frame. */
export function watch(id, changed) {
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [from, playing] = changed && sketch ? [frame, animation !== null] : [0, !calm];
  clear("Loading…");
  loading.run(async (signal) => {
    const path = `takes/${encodeURIComponent(id)}/figure`;
    sketch = await requestJson(path, signal, () => veil("The server is busy. Waiting for a turn…"));
    veil(sketch.sides.length ? "" : "This take has no joints or markers to show.");
    figure.show(sketch.sides.length ? sketch : null);
    play.disabled = scrub.disabled = false;
    scrub.max = sketch.frames - 1;
    seek(from);
    setPlaying(playing);
  });
}

play.addEventListener("click", toggle);
scrub.addEventListener("pointerdown", () => setPlaying(false)); // a press on the thumb itself is no input
scrub.addEventListener("input", () => {
  setPlaying(false);
  seek(scrub.valueAsNumber);
});
byId("reset").addEventListener("click", () => figure.reset());
