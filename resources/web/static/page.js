// Search, the list and the keys. The address holds the query, the page and the take, so any view can be linked to.

import { byId, element, Latest, pause, requestJson } from "./common.js";
import * as download from "./download.js";
import * as player from "./player.js";

const PAGE = 50;
const TYPING_MS = 150;
const [INDEXING_MS, OPEN_TAKE_MS, IDLE_MS] = [1500, 3000, 15_000];
const ORBIT = { ArrowLeft: [0.15, 0], ArrowRight: [-0.15, 0], ArrowUp: [0, 0.1], ArrowDown: [0, -0.1] };

const [query, list, count] = ["query", "takes", "count"].map(byId);
const searching = new Latest((message) => Object.assign(count, { textContent: message, className: "error" }));
const describing = new Latest((message) => {
  if (!version) player.clear(message, "error"); // a figure that has arrived plays on
});
let shown = {};
let listed = "";
let described = "";
let version = null;

const stated = () => ({ q: "", page: "", take: "", ...Object.fromEntries(new URLSearchParams(location.search)) });
const pageNumber = () => Math.max(Number.parseInt(shown.page) || 1, 1);
const address = (state) => `?${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

function go(changes, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", address({ ...stated(), ...changes }));
  update();
}

function update() {
  const before = shown;
  shown = stated();
  if (query.value !== shown.q) query.value = shown.q;
  if (shown.q !== before.q || shown.page !== before.page) search(true);
  if (shown.take !== before.take) open(shown.take);
}

function search(fromTheTop) {
  searching.run(async (signal) => {
    const page = pageNumber();
    const asked = new URLSearchParams({ q: shown.q, limit: PAGE, offset: (page - 1) * PAGE });
    const { total, takes, indexing } = await requestJson(`takes?${asked}`, signal);
    const pages = Math.max(Math.ceil(total / PAGE), 1);
    if (page > pages) return go({ page: pages }, true);
    const none = shown.q ? "No take matches. Try fewer words." : "The library has no takes.";
    const found = total || indexing ? `${total.toLocaleString("en")} take${total === 1 ? "" : "s"}` : none;
    const text = indexing ? `${found} · indexing…` : found;
    if (count.textContent !== text) Object.assign(count, { textContent: text, className: "" });
    if (listed !== (listed = JSON.stringify(takes))) fill(takes);
    byId("paging").hidden = pages === 1;
    byId("page").textContent = `Page ${page} of ${pages}`;
    byId("previous").disabled = page === 1;
    byId("next").disabled = page === pages;
    if (fromTheTop) list.scrollTo(0, 0);
    pause(indexing ? INDEXING_MS : IDLE_MS).then(() => signal.aborted || search(false));
  });
}

function fill(takes) {
  const focused = document.activeElement.dataset.id;
  list.replaceChildren(...takes.map(row));
  links().find((link) => link.dataset.id === focused)?.focus();
  markCurrent();
}

function row(take) {
  const link = Object.assign(document.createElement("a"), { href: address({ take: take.id }), title: take.name });
  const facts = [take.folder && `in ${take.folder}`, length(take), take.format.toUpperCase(), take.performer, take.description];
  link.dataset.id = take.id;
  link.append(element("b", take.name), element("span", facts.filter(Boolean).join(" · ")));
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ take: take.id });
    if (!link.offsetParent) byId("figure").focus(); // on a phone the list has gone
  });
  const item = document.createElement("li");
  item.append(link);
  return item;
}

const links = () => [...list.querySelectorAll("a")];

function length({ readable, frames, seconds, fps }) {
  if (!readable) return "Cannot be read";
  return frames ? `${seconds.toFixed(1)} s at ${+fps.toFixed(3)} fps` : "Not yet indexed";
}

function markCurrent() {
  for (const link of links()) link.ariaCurrent = link.dataset.id === shown.take ? "true" : null;
}

function open(id) {
  document.body.classList.toggle("watching", Boolean(id));
  document.title = "Library · Mocap Studio";
  byId("take").hidden = !id;
  byId("welcome").hidden = Boolean(id);
  byId("copy").textContent = "Copy link";
  markCurrent();
  describing.abort();
  if (!id) return player.clear();
  for (const part of ["name", "description", "fields"]) byId(part).replaceChildren();
  [described, version] = ["", null];
  player.clear("Loading…");
  download.offer(id);
  follow(id);
}

/** Keeps the figure and the fields of the open take as new as its download would be. */
function follow(id) {
  describing.run(async (signal) => {
    try {
      const take = await requestJson(`takes/${encodeURIComponent(id)}`, signal);
      if (described !== (described = JSON.stringify(take))) describe(take);
      if (version !== take.version) player.watch(id, version !== null);
      version = take.version;
    } catch (error) {
      if (!error.refused || signal.aborted) throw error;
      [described, version] = ["", null];
      for (const part of ["description", "fields"]) byId(part).replaceChildren();
      byId("name").textContent = "No take";
      player.clear(error.message, "error");
    }
    pause(OPEN_TAKE_MS).then(() => signal.aborted || follow(id));
  });
}

function describe(take) {
  document.title = `${take.name} · Mocap Studio`;
  byId("name").textContent = take.name;
  byId("description").textContent = take.description;
  download.suggest(`.${take.format}`);
  const fields = {
    Length: take.frames && `${length(take)}, ${take.frames} frames`,
    Folder: take.folder,
    Format: take.format.toUpperCase(),
    Performer: take.performer,
    Character: take.character,
    Props: take.props.join(", "),
    Tags: take.tags.join(", "),
    Date: take.date,
    Status: take.status,
    Findings: take.findings === 0 ? "none" : take.findings,
  };
  const given = Object.entries(fields).filter(([, value]) => value);
  byId("fields").replaceChildren(...given.flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
}

function move(by) {
  const all = links();
  const link = all[all.findIndex(({ dataset }) => dataset.id === shown.take) + by];
  if (!link) return;
  go({ take: link.dataset.id }, Boolean(shown.take));
  link.focus();
}

/** What a key does, unless the focused control has a use for it. */
function action({ key, shiftKey, target }) {
  if (target === query) return key === "ArrowDown" && (() => move(1));
  if (key === "/") return () => (query.focus(), query.select());
  if (target.matches("select") || (key === " " && target.matches("button"))) return null;
  if (shiftKey && ORBIT[key]) return () => player.figure.orbit(...ORBIT[key]);
  return {
    " ": player.toggle,
    ArrowUp: () => move(-1),
    ArrowDown: () => move(1),
    ArrowLeft: () => player.step(-1),
    ArrowRight: () => player.step(1),
    "+": () => player.figure.zoom(1.2),
    "=": () => player.figure.zoom(1.2),
    "-": () => player.figure.zoom(1 / 1.2),
  }[key];
}

addEventListener("keydown", (event) => {
  const act = !(event.ctrlKey || event.metaKey || event.altKey) && action(event);
  if (!act) return;
  event.preventDefault();
  act();
});

// A control that was used with the mouse gives the keys back. One that was reached with Tab keeps its own.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true), true);
addEventListener("keydown", () => (pointing = false), true);
for (const [type, control] of [["click", "button"], ["change", "select"]]) {
  addEventListener(type, ({ target }) => pointing && target.matches(control) && target.blur());
}

let typing;
function submit() {
  clearTimeout(typing);
  const listHidden = !list.offsetParent;
  go({ q: query.value, page: "", take: listHidden ? "" : shown.take }, !listHidden);
}
query.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(submit, TYPING_MS);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
byId("previous").addEventListener("click", () => go({ page: pageNumber() - 1 }));
byId("next").addEventListener("click", () => go({ page: pageNumber() + 1 }));
byId("back").addEventListener("click", () => go({ take: "" }));
byId("copy").addEventListener("click", async () => {
  const link = new URL(address({ take: shown.take }), location).href;
  try {
    await navigator.clipboard.writeText(link);
    byId("copy").textContent = "Copied";
  } catch {
    prompt("The link to this take:", link); // plain HTTP from another computer has no clipboard
  }
});
addEventListener("popstate", update);
update();
