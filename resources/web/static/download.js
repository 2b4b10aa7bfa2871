// The download form: asks for a conversion, saves the file, and shows what the export had to say.

import { byId, element, Latest, request, requestJson } from "./common.js";

const [format, preset, button] = ["format", "preset", "convert"].map(byId);
const TRIES = 4; // a file that arrives minutes later would be a surprise
const converting = new Latest((message, again) => (again ? tell : finish)(element("li", message, "error")), TRIES);
const listing = new Latest((message) => (byId("preset-note").textContent = message));
let presets = [];
let id = null;
let ownExtension = "";
let chosenByUser = false;

const tell = (...lines) => byId("outcome").replaceChildren(...lines);

function finish(...lines) {
  button.ariaDisabled = "false"; // not `disabled`, which would drop the keyboard's focus
  tell(...lines);
  byId("outcome").scrollIntoView({ block: "nearest" });
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** A conversion that is under way goes on, and its outcome names its file. */
export function offer(takeId) {
  id = takeId;
  if (button.ariaDisabled !== "true") tell();
}

/** Until the user has chosen, the take's own format is offered, since that is sure to hold it. */
export function suggest(extension = ownExtension) {
  ownExtension = extension;
  const options = [...format.options];
  const own = [extension, ".fbx"].map((one) => options.find(({ dataset }) => dataset.extension === one)).find(Boolean);
  if (own && !chosenByUser) own.selected = true;
}

for (const choice of [format, preset]) choice.addEventListener("change", () => (chosenByUser = true));

byId("download").addEventListener("submit", (event) => {
  event.preventDefault();
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  tell(element("li", "Converting…", "hint"));
  const choices = new URLSearchParams({ ...format.selectedOptions[0]?.dataset, preset: preset.value });
  const path = `takes/${encodeURIComponent(id)}/download?${choices}`;
  converting.run(async (signal) => {
    const onBusy = () => tell(element("li", "The server is busy with other conversions. Waiting for a turn…", "hint"));
    const response = await request(path, signal, onBusy);
    const { name, warnings } = JSON.parse(response.headers.get("Mocap-Export"));
    save(await response.blob(), name);
    finish(element("li", `Downloaded ${name}.`, "good"), ...warnings.map((text) => element("li", text, "warning")));
  });
});

preset.addEventListener("change", () => {
  const chosen = presets.find(({ name }) => name === preset.value);
  byId("preset-note").textContent = chosen?.summary ?? "";
  const usual = [...format.options].find(({ dataset }) => dataset.format === chosen?.format);
  if (usual) usual.selected = true;
});

listing.run(async (signal) => {
  const choices = await requestJson("formats", signal);
  byId("preset-note").textContent = "";
  presets = choices.presets;
  preset.append(...presets.map(({ name }) => new Option(name, name)));
  for (const { name, extensions } of choices.formats) {
    for (const extension of extensions) {
      const option = new Option(`${name} (${extension})`);
      Object.assign(option.dataset, { format: name, extension });
      format.append(option);
    }
  }
  suggest();
});
