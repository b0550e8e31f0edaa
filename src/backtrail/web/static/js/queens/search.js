// The form that picks a search, and the search's replay. A replay only shows: the player's board
// stays as it is, and each search starts from it, until she keeps a board from the replay.

import { request } from "../backend.js";
import { bringIntoView, byId, element, onClick, range, showParts } from "../dom.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import { draw, stage, statusLine, tableOf, wantsTable } from "./stage.js";

const ACCENT_OF_KIND = { reject: "refused", refuse: "refused", "wipe-out": "refused", "take-back": "lifted" };

const searchLine = new StatusLine(byId("queens-search-status"));
const replay = new Replay(byId("queens-replay"));
let watched = null; // The search in the replay, as { fields, answer }.
let returns = 0; // How often the stage has gone back to her board, or she has changed it.
let isFetchingTable = false;

/** The step on show, or null outside a replay. */
export let step = null;

/** The library lists the algorithms, with the options and the defaults of each. */
export async function startSearchForm() {
  onClick("queens-every-step", watchEveryStep);
  const menu = await new StatusLine(byId("queens-menu-status")).ask("queens/algorithms");
  if (!menu) return;
  const choice = byId("queens-search").elements.algorithm;
  // Every option has its field all along, so that what is typed outlasts a change of algorithm.
  const labels = Object.entries(menu.options).map(([name, option]) => optionField(name, option));
  const showOptions = () => {
    for (const label of labels) {
      const field = label.control;
      const usual = menu.defaults[choice.value][field.name];
      label.hidden = field.disabled = !menu.algorithms[choice.value].includes(field.name);
      // The browser ticks a box by its default only until the user has clicked it.
      if (field.type === "checkbox") field.defaultChecked = usual;
      else field.placeholder = usual ?? "automatic";
    }
  };
  byId("queens-options").replaceChildren(...labels);
  choice.replaceChildren(...Object.keys(menu.algorithms).map((name) => new Option(name)));
  choice.addEventListener("change", showOptions);
  showOptions();
}

function optionField(name, { meaning, least, most, whole, tick }) {
  const limits = { min: least, ...(most !== null && { max: most }), step: whole ? 1 : "any" };
  const kind = tick ? { type: "checkbox" } : { type: "number", ...limits };
  return element("label", {},
    name[0].toUpperCase() + name.slice(1).replaceAll("_", " "),
    element("input", { name, ...kind }),
    element("small", {}, meaning));
}

export function closeReplay() {
  returns++;
  replay.close();
  step = null;
  showParts(stage, "board");
  byId("queens-every-step").hidden = true;
}

export const redrawStep = () => showStep(replay.position);

export function explainNoMove() {
  replay.pause();
  const keep = step.rows.includes(null) ? "" : ", or keep this one";
  statusLine.say(`This is a replay, and your board is as you left it. To move, go back to it${keep}.`);
}

/** `fields` holds the board, the algorithm and its options. */
export async function watchSearch(fields) {
  const before = returns;
  replay.pause();
  searchLine.clear();
  const answer = await searchLine.ask("queens/search", fields);
  if (!answer) return;
  const watch = () => openReplay(fields, answer);
  if (returns === before) watch();
  else searchLine.say("The search from your earlier board is ready.", { offers: { "Watch it": watch } });
}

const watchEveryStep = () => watchSearch({ ...watched.fields, seed: watched.answer.seed, first: step.number });

function openReplay(fields, answer) {
  const { trail, steps, stride, backtracks } = answer;
  watched = { fields, answer };
  searchLine.clear();
  statusLine.abandon();
  showParts(stage, backtracks ? "backtracking" : "replay");
  byId("queens-every-step").hidden = stride === 1;
  replay.open({
    length: trail.length - 1,
    stepsPerSecond: backtracks ? 2 : Math.min(Math.max(trail.length / 25, 1), 30),
    count: (index) => [trail[index].number, steps],
    autoplay: true,
    show: showStep,
  });
  bringIntoView(stage);
}

function showStep(index) {
  step = watched.answer.trail[index];
  if (wantsTable() && !step.rows.includes(null)) drawWithTable();
  else drawStep(step);
}

/** A step is drawn together with its table. If steps come faster than tables, some are left out. */
async function drawWithTable() {
  if (isFetchingTable) return;
  const asked = step;
  isFetchingTable = true;
  const table = await request("queens/attacks", { rows: asked.rows }).then(tableOf, () => ({}));
  isFetchingTable = false;
  if (!step) return;
  drawStep(asked, wantsTable() && table);
  if (step !== asked) redrawStep();
}

function drawStep(drawn, table) {
  const { trail, algorithm, seed, solved, stride, steps, backtracks, path, text } = watched.answer;
  draw({ ...drawn, ...accentsOf(drawn), ...table });
  byId("queens-keep").disabled = drawn.rows.includes(null);

  const name = backtracks ? algorithm : `${algorithm}, seed ${seed}`;
  if (drawn.number === steps) {
    const lines = [text, steps && `Last step: ${drawn.text}`, path?.length && `The path: ${path.join(" → ")}`];
    statusLine.say(lines.filter(Boolean).join("\n"), { heading: name, tone: solved ? "good" : "bad" });
  } else {
    const heading = stride > 1 ? `${name}: one step in ${stride} is shown` : name;
    statusLine.say(drawn.text, { heading, offers: drawn === trail.at(-1) ? { "Go on": watchEveryStep } : {} });
  }
}

function accentsOf({ kind, square, attackers = [], emptied_column, rows }) {
  return {
    [ACCENT_OF_KIND[kind] ?? "moved"]: square ? [square] : [],
    attacker: attackers,
    emptied: emptied_column === undefined ? [] : range(rows.length).map((row) => [row, emptied_column]),
  };
}
