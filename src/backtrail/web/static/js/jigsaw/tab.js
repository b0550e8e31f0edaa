// The Jigsaw tab. Its three kinds of puzzle each have their own work, which goes on out of sight.

import { about } from "../backend.js";
import { bringIntoView, byId, cellName, onSubmit, plural, setHidden, valuesOf } from "../dom.js";
import { Grid } from "../grid.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import { everyTab } from "../store.js";
import { startCardboard } from "./cardboard.js";
import { startPicture } from "./picture.js";

const panel = byId("jigsaw-panel");
const mode = byId("jigsaw-mode").elements.mode;
const kinds = {}; // Those that take files.

function showMode(name = mode.value) {
  mode.value = name;
  const shown = name === "picks" || name in kinds ? name : "absent";
  for (const part of panel.querySelectorAll("[data-mode]")) setHidden(part, part.dataset.mode !== shown);
  byId("jigsaw-command").textContent = name === "cardboard" ? "backtrail jigsaw pieces" : "backtrail jigsaw solve";
  everyTab.save("jigsaw", name);
}

function openAs(name, files) {
  showMode(name);
  kinds[name]?.open(files);
}

function startFileButtons(name, { open, useSample }) {
  const input = byId(`${name}-file`);
  const each = (kind) => panel.querySelectorAll(`[data-mode=${name}] .${kind}`);
  for (const button of each("choose")) button.addEventListener("click", () => input.click());
  for (const button of each("sample")) button.addEventListener("click", useSample);
  input.addEventListener("change", () => {
    if (input.files.length) open([...input.files]);
    input.value = ""; // So that choosing the same file again is a change too.
  });
}

/** Random picks take no files, so there the page asks what they show. */
function takeFiles(files) {
  if (mode.value !== "picks") return openAs(mode.value, files);
  if (!about.has_server) return showMode("picture");
  const question = byId("jigsaw-question");
  question.returnValue = "";
  question.onclose = () => question.returnValue && openAs(question.returnValue, files);
  question.showModal();
}

/** The course jigsaw: replays each draw, and fills in the order of joining. */
function startPicks() {
  const statusLine = new StatusLine(byId("picks-status"));
  const replay = new Replay(byId("picks-replay"));
  const grid = new Grid(byId("picks-board"));

  function draw({ rows, columns, order, steps, seed, text }, position) {
    const placed = steps.slice(0, position).filter(({ joined }) => joined).length;
    const last = steps[position - 1];
    grid.draw(rows, columns, (row, column) => {
      const number = order[row][column];
      const drawn = last?.cell[0] === row && last.cell[1] === column;
      if (number <= placed) {
        const shade = number / (rows * columns);
        return { text: number, label: `joined as number ${number}`, classes: [drawn && "joined"], shade };
      }
      if (drawn) return { text: "↺", label: "drawn, and put back", classes: ["missed"] };
      return { label: "in the box", classes: ["loose"] };
    });
    byId("picks-title").textContent = `${rows} × ${columns} pieces`;
    byId("picks-progress").textContent = `${plural(position, "draw")}, ${placed} joined`;
    const heading = `Seed ${seed}`;
    if (position === steps.length) return statusLine.say(text, { heading, tone: "good" });
    if (!last) return statusLine.say("Every piece is in the box.", { heading });
    const outcome = last.joined ? `joins, as number ${placed}` : "touches no placed piece, and goes back";
    statusLine.say(`Draw ${position}: the piece for ${cellName(...last.cell)} ${outcome}.`, { heading });
  }

  async function assemble(fields, autoplay = true) {
    replay.pause();
    if (autoplay) bringIntoView(byId("jigsaw-stage"));
    const trail = await statusLine.ask("jigsaw/assemble", fields);
    if (!trail) return;
    const { length } = trail.steps;
    const show = (position) => draw(trail, position);
    replay.open({ length, show, stepsPerSecond: Math.max(length / 25, 2), autoplay, start: autoplay ? 0 : length });
  }

  onSubmit(byId("picks-form"), assemble);
  assemble(valuesOf(byId("picks-form")), false);
}

export function startJigsaw() {
  if (about.has_server) {
    kinds.picture = startPicture((files) => openAs("cardboard", files));
    kinds.cardboard = startCardboard();
  }
  for (const [name, kind] of Object.entries(kinds)) startFileButtons(name, kind);
  startPicks();
  byId("jigsaw-mode").addEventListener("change", () => showMode());
  showMode(everyTab.load("jigsaw") ?? "picks");
  return { takeFiles };
}
