// Shows the jigsaw from pixels: the picture that was opened, its scramble, its grid or the result.
//
// The work is { name, files, opened, scrambled, result }, where `opened` and `scrambled` are
// pictures. A result is { picture, grid, turns, tiles, pinned, edited }: the solver's picture, the
// grid that it was cut by, its turns as a whole, the tiles as they now lie, those that are pinned,
// and whether any of this was done by hand.

import { among, byId, plural, range, showParts, valuesOf } from "../dom.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import { crosses, drawMoves, drawWaiting, outline, pinHeads, seamLines, tileAt } from "./tiles.js";
import { corners, pathOf, Viewer } from "./viewer.js";

const REPLAY_SECONDS = 4;

export const scene = byId("picture-scene");
export const statusLine = new StatusLine(byId("picture-status"));
export const viewer = new Viewer(byId("picture"), "Tiles");
export const viewSwitch = byId("picture-view").elements.view;

/** What the server said of an arrangement, by its list of tiles. */
export const verdicts = new WeakMap();

const replay = new Replay(byId("picture-replay"));
let placed = Infinity; // How many tiles the replay has come to.

export const puzzleOf = ({ scrambled, opened }) => scrambled ?? opened;

/** `offers` go with a picture that has just been opened. */
export function showWork(work, picker, offers) {
  const view = work ? viewSwitch.value : "nothing";
  replay.close();
  setPlaced(Infinity, work);
  for (const scope of [scene, byId("picture-aside")]) showParts(scope, view);
  for (const radio of viewSwitch) radio.parentElement.hidden = radio.value !== "grid" && !work?.[radio.value];
  byId("picture-view").hidden = !work;
  byId("picture-title").textContent = work?.name ?? "A scrambled picture";
  byId("picture-progress").textContent = "";
  if (!work) return statusLine.say("Choose a picture, or use the sample.");

  if (view === "result") {
    paintResult(work);
    sayVerdict(work.result);
  } else if (view === "grid") {
    viewer.paint(puzzleOf(work).image, `${work.name}, with its grid`);
    statusLine.say(describeGrid(work));
  } else {
    viewer.paint(work[view].image, `${work.name}, ${view}`);
    byId("picture-scramble").hidden = work.opened.answer.loose;
    statusLine.say(work[view].answer.text, { offers: view === "opened" && !work.scrambled ? offers : {} });
  }
  showMarks(work, picker);
}

function describeGrid({ opened, result }) {
  const state = result
    ? "This is the grid that was used. Correct it if it is wrong."
    : "“Solve” finds the grid, or you can give it.";
  return opened.answer.loose ? state : `${state} Lengths are in pixels, from the first tile to the last.`;
}

function setPlaced(count, work) {
  placed = count;
  scene.classList.toggle("assembling", Boolean(work?.result) && isAssembling(work));
}

function paintResult(work) {
  const { picture, tiles } = work.result;
  const pen = viewer.paint(picture.image, `${work.name}, solved`);
  drawMoves(pen, picture, tiles);
  drawWaiting(pen, picture, tiles.slice(placed), puzzleOf(work).image);
  byId("picture-progress").textContent = `${Math.min(placed, tiles.length)} of ${plural(tiles.length, "tile")} placed`;
}

export function sayVerdict({ tiles }) {
  const verdict = verdicts.get(tiles);
  if (!verdict) return statusLine.say("Judging the seams…");
  const [heading, ...facts] = verdict.text.split("\n");
  const advice = [
    !verdict.is_original && "Click two tiles to swap them.",
    verdict.differing?.length > 0 && "The tiles that differ are crossed.",
    verdict.doubtful_seams.length > 0 && "Dashes mark the doubtful seams.",
  ].filter(Boolean);
  statusLine.say(`${advice.join(" ")}\n${facts.join(" ")}`.trim(), { heading, tone: toneOf(verdict) });
}

/** Without the original, only a result with no doubtful seam earns a tick. */
function toneOf({ is_original, doubtful, doubtful_seams }) {
  if (is_original !== undefined) return is_original ? "good" : "bad";
  if (doubtful) return "bad";
  return doubtful_seams.length ? "plain" : "good";
}

/** Draw all that lies over the picture, and set the buttons that act on the chosen tile. */
export function showMarks(work, { chosen, cursor }) {
  if (viewSwitch.value !== "result") return viewer.mark({ "grid-lines": viewSwitch.value === "grid" && gridLines() });
  const { picture: { answer }, tiles, pinned } = work.result;
  const [isPinned, isWaiting] = [new Set(pinned), among(tiles.slice(placed).map(({ cell }) => cell))];
  const seams = (verdicts.get(tiles)?.doubtful_seams ?? []).filter((seam) => !seam.some((cell) => isWaiting(...cell)));
  viewer.mark({
    differing: crosses(answer, (verdicts.get(tiles)?.differing ?? []).filter((cell) => !isWaiting(...cell))),
    doubtful: byId("picture-dashes").ariaPressed === "true" && seamLines(answer, seams),
    pinned: pinHeads(answer, tiles.filter(({ tile }) => isPinned.has(tile)).map(({ cell }) => cell)),
    chosen: chosen && outline(answer, [chosen]),
    cursor: outline(answer, [cursor]),
  });
  byId("tile-pin").ariaPressed = Boolean(chosen) && isPinned.has(tileAt(tiles, chosen)?.tile);
  const { width, height } = work.result.picture.image;
  byId("picture-crop").hidden = answer.rows * answer.tile[0] === height && answer.columns * answer.tile[1] === width;
  byId("tile-mirror").hidden = byId("picture-mirror").hidden = !answer.mirrored;
}

export function watchAssembly(work, picker) {
  const { length } = work.result.tiles;
  replay.open({
    length,
    stepsPerSecond: Math.max(length / REPLAY_SECONDS, 2),
    autoplay: true,
    show(position) {
      setPlaced(position, work);
      paintResult(work);
      showMarks(work, picker);
    },
  });
}

export const isAssembling = (work) => placed < work.result.tiles.length;

const MAX_TILES_DRAWN = 40_000;

/** It shows where the solver found the tiles, and takes a correction. */
export const gridForm = byId("picture-grid");

/** Fill in the `grid` that was used, or else the whole of the `image`. Loose tiles have no image. */
export function showGrid(grid, image) {
  const whole = { rows: "", columns: "", top: 0, left: 0, height: image?.naturalHeight, width: image?.naturalWidth };
  const { gutter: [rowGap, columnGap] = [0, 0], ...place } = grid ?? whole;
  for (const [name, value] of Object.entries({ ...place, rowGap, columnGap })) {
    gridForm.elements[name].value = typeof value === "number" ? Number(value.toFixed(2)) : "";
  }
  byId("picture-grid-place").hidden = byId("picture-grid-place").disabled = !image;
}

/** The grid as the server takes it. */
export function typedGrid() {
  const { rowGap, columnGap, ...place } = valuesOf(gridForm);
  return rowGap === undefined ? place : { ...place, gutter: [rowGap, columnGap] };
}

/** Path data for each tile of the grid as it is typed. */
function gridLines() {
  const { rows, columns, top, left, height, width, gutter } = typedGrid();
  if (!gutter || !gridForm.checkValidity() || rows * columns > MAX_TILES_DRAWN) return "";
  const [down, across] = [(height + gutter[0]) / rows, (width + gutter[1]) / columns];
  const box = (row, column) => [left + column * across, top + row * down, across - gutter[1], down - gutter[0]];
  return pathOf(range(rows).flatMap((row) => range(columns).map((column) => corners(box(row, column)))));
}
