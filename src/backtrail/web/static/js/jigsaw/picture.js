// The jigsaw from pixels: open a picture, scramble or solve it, and download what is on show.

import { byId, download, onSubmit, plural, valuesOf } from "../dom.js";
import { Easel } from "./easel.js";

export function startPicture({ desk, replay, heading }) {
  const form = byId("picture-form");
  const easel = new Easel(byId("picture"));
  let shown = null; // { file, bitmap, name, state, answer }
  let original = null; // Scrambling twice starts from this, not from the last scramble.
  let puzzle = null; // Solving again, with other settings, starts from the same puzzle.

  async function receive(answer, name, state) {
    if (!answer) return;
    const file = new Blob([Uint8Array.from(atob(answer.png), (letter) => letter.charCodeAt(0))], { type: "image/png" });
    try {
      shown = { file, bitmap: await createImageBitmap(file), name, state, answer };
    } catch {
      return desk.say("The browser cannot show a picture of this size.", { tone: "bad" });
    }
    if (state === "opened") original = shown;
    show(true);
    byId("picture").scrollIntoView({ block: "nearest" });
  }

  function show(autoplay = false) {
    replay.close();
    heading(shown?.name ?? "A scrambled picture");
    if (!shown) return desk.say("Choose a picture, or use the sample.");
    const { bitmap, name, state, answer } = shown;
    byId("picture-prompt").hidden = true;
    byId("picture").hidden = false;
    byId("picture").ariaLabel = `${name}, ${state}`;
    for (const button of form.querySelectorAll("button")) button.disabled = false;
    if (state !== "solved") {
      easel.drawWhole(bitmap);
      return desk.say(answer.text);
    }
    const { length } = answer.placements;
    const dashes = answer.doubtful_seams.length ? "\nDashes mark the doubtful seams." : "";
    desk.say(answer.text + dashes, { tone: answer.doubtful ? "bad" : "good" });
    replay.open({
      length,
      stepsPerSecond: Math.max(length / 6, 3),
      autoplay,
      start: autoplay ? 0 : length,
      show(placed) {
        easel.drawAssembly(bitmap, answer, placed);
        heading(name, `${placed} of ${plural(length, "tile")} placed`);
      },
    });
  }

  async function open(file) {
    await receive(await desk.ask("jigsaw/open", {}, file), file.name, "opened");
  }

  byId("picture-choose").addEventListener("click", () => byId("picture-file").click());
  byId("picture-file").addEventListener("change", ({ target }) => {
    if (target.files.length) open(target.files[0]);
    target.value = ""; // So that choosing the same file again is a change too.
  });
  byId("picture-sample").addEventListener("click", async () => {
    await receive(await desk.ask("jigsaw/sample"), "Grace Hopper", "opened");
  });
  byId("picture-scramble").addEventListener("click", async () => {
    const whole = shown.state === "solved" ? shown : original;
    await receive(await desk.ask("jigsaw/cut", valuesOf(form), whole.file), shown.name, "scrambled");
  });
  onSubmit(form, async (fields) => {
    if (shown.state !== "solved") puzzle = shown;
    await receive(await desk.ask("jigsaw/solve", fields, puzzle.file), shown.name, "solved");
  });
  byId("picture-download").addEventListener("click", () => {
    download(shown.file, `${shown.name.replace(/\.\w+$/, "")}-${shown.state}.png`);
  });
  return { show, open };
}
