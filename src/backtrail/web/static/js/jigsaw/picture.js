// The jigsaw from pixels: open, scramble, solve, put right and download. Undo takes back any of it.

import { bringIntoView, byId, download, onClick, onSubmit, plural, valuesOf } from "../dom.js";
import { begun, changed, UndoButtons } from "../history.js";
import { StatusLine } from "../status-line.js";
import {
  gridForm, isAssembling, puzzleOf, sayVerdict, scene, showGrid, showMarks, showWork, statusLine,
  typedGrid, verdicts, viewer, viewSwitch, watchAssembly,
} from "./picture-view.js";
import { allMirrored, asPins, mirrored, swapped, tileAt, TilePicker, turned } from "./tiles.js";
import { pictureOf } from "./viewer.js";

const SETTLING_MILLISECONDS = 400; // Quick moves are judged together.
const TILE_KEYS = { t: turnTile, m: mirrorTile, p: pinTile };

const form = byId("picture-form");
const reference = byId("picture-reference");
const sideLine = new StatusLine(byId("picture-open-status"));
const undoButtons = new UndoButtons(scene);
const picker = new TilePicker(viewer, {
  answer: () => (viewSwitch.value === "result" ? history.now?.result.picture.answer : null),
  swap: (one, other) => edit(({ tiles }) => ({ tiles: swapped(tiles, one, other) })),
  key(name, cell) {
    TILE_KEYS[name]?.(cell);
    return name in TILE_KEYS;
  },
  redraw: () => (isAssembling(history.now) ? show() : showMarks(history.now, picker)),
});

let history = begun(null);
let pending = 0; // How many requests for a new picture are open. Nothing may silently end one.
let openAsCardboard = null;
let judging = null;
let downloaded = null; // The tiles as they were last saved.

function show() {
  clearTimeout(judging);
  undoButtons.show(history);
  byId("picture-views").hidden = history.now === null && history.later.length === 0;
  showWork(history.now, picker, { "These are cardboard pieces": () => openAsCardboard(history.now.files) });
  const result = history.now?.result;
  if (result && !verdicts.has(result.tiles) && !pending) judging = setTimeout(judge, SETTLING_MILLISECONDS);
}

function setHistory(next) {
  const [before, work] = [history.now, next.now];
  history = next;
  statusLine.abandon();
  if (work?.opened !== before?.opened) form.reset();
  if (work?.result?.picture !== before?.result?.picture) picker.reset();
  if (work && (work.result?.grid !== before?.result?.grid || !work.result)) {
    showGrid(work.result?.grid, work.opened.answer.loose ? null : puzzleOf(work).image);
  }
  viewSwitch.value = ["result", "scrambled"].find((view) => work?.[view]) ?? "opened";
  show();
}

function isFree() {
  if (pending) statusLine.say("Wait for the work in hand, or cancel it.");
  return !pending;
}

/** Ask for a picture. It is named after the work and the `state` that it shows. */
async function fetchPicture(route, fields, upload, name, state) {
  const fileName = `${name.replace(/\.\w+$/, "")}-${state}.png`;
  clearTimeout(judging);
  const line = pending ? sideLine : statusLine; // A file may be refused, and then the work goes on.
  pending++;
  sideLine.clear();
  bringIntoView(byId("jigsaw-stage"));
  const picture = await line.ask(route, fields, { upload, unpack: (answer) => pictureOf(answer, fileName) });
  pending--;
  return picture;
}

const change = (changes) => setHistory(changed(history, { ...history.now, ...changes }));

function begin(name, files, opened) {
  change({ name, files, opened, scrambled: null, result: null });
  bringIntoView(byId("jigsaw-stage")); // Again, since on a phone it grows to hold a picture.
}

async function open(files) {
  const name = files.length > 1 ? plural(files.length, "file") : files[0].name;
  const opened = await fetchPicture("jigsaw/open", {}, { picture: files }, name, "opened");
  if (opened) begin(name, files, opened);
}

async function useSample() {
  const name = "Grace Hopper";
  const opened = await fetchPicture("jigsaw/sample", {}, null, name, "opened");
  if (opened) begin(name, [opened.file], opened);
}

function settings() {
  const { rotated, ...values } = valuesOf(form);
  return { ...values, ...(rotated && { rotated: rotated === "true" }) };
}

async function scramble() {
  if (!isFree()) return;
  const { name, files } = history.now;
  const scrambled = await fetchPicture("jigsaw/cut", settings(), { picture: files }, name, "scrambled");
  if (scrambled) change({ scrambled, result: null });
}

/** The puzzle and, if the page scrambled it, the original, to compare the result with. */
function uploads({ files, scrambled }) {
  return scrambled ? { picture: [scrambled.file], original: files } : { picture: files };
}

/** `kept` is what carries over from the last result. */
async function solve(fields, kept = {}, { withReference = true } = {}) {
  if (!isFree()) return false;
  const work = history.now;
  const upload = { ...uploads(work), reference: withReference ? [...reference.files] : [] };
  const picture = await fetchPicture("jigsaw/solve", fields, upload, work.name, "solved");
  if (!picture) return false;
  const { placements: tiles, grid } = picture.answer;
  verdicts.set(tiles, picture.answer);
  change({ result: { grid, turns: 0, pinned: [], ...kept, picture, tiles } });
  return true;
}

async function solveAfresh(grid) {
  const cut = history.now.scrambled?.answer;
  const asCut = cut && { tile: cut.tile.join("x"), rotated: cut.rotated };
  const fields = { ...asCut, ...settings(), ...(grid && { grid, tile: null }) };
  fields.mirrored ||= cut?.mirrored;
  if (await solve(fields)) watchAssembly(history.now, picker);
}

/** The request that keeps these of the result's tiles where they are, and solves the rest. */
function around({ picture: { answer }, grid, turns }, tiles) {
  return { grid, turns, pinned: asPins(tiles, answer, turns), rotated: answer.rotated, mirrored: answer.mirrored };
}

function solveAgain() {
  const { result } = history.now;
  const isPinned = new Set(result.pinned);
  if (isPinned.size === 0) return statusLine.say("First choose a tile that is in its right place, and press “Pin”.");
  solve(around(result, result.tiles.filter(({ tile }) => isPinned.has(tile))), result);
}

function turnAll() {
  const { result } = history.now;
  const turns = (result.turns + 3) % 4; // Clockwise.
  solve({ ...around(result, result.tiles), turns }, { ...result, turns }, { withReference: false });
}

async function judge() {
  const work = history.now;
  const fields = { ...around(work.result, work.result.tiles), verdict_only: true };
  const verdict = await statusLine.ask("jigsaw/solve", fields, { upload: uploads(work) });
  if (!verdict) return;
  verdicts.set(work.result.tiles, verdict);
  if (viewSwitch.value !== "result") return;
  sayVerdict(work.result);
  showMarks(work, picker);
}

/** `changesTo(result)` gives what changes in the result. */
function edit(changesTo) {
  const { result } = history.now;
  picker.isSwapping = false; // The next click is for the next tile to put right.
  if (isFree()) change({ result: { ...result, ...changesTo(result), edited: true } });
}

function turnTile(cell) {
  // Clockwise, and by half a turn if the tile would not fit otherwise.
  const [height, width] = history.now.result.picture.answer.tile;
  edit(({ tiles }) => ({ tiles: turned(tiles, cell, height === width ? -1 : 2) }));
}

function mirrorTile(cell) {
  if (history.now.result.picture.answer.mirrored) edit(({ tiles }) => ({ tiles: mirrored(tiles, cell) }));
}

function pinTile(cell) {
  const tile = tileAt(history.now.result.tiles, cell)?.tile;
  if (tile === undefined) return;
  edit(({ pinned }) => {
    const others = pinned.filter((each) => each !== tile);
    return { pinned: others.length < pinned.length ? others : [...pinned, tile] };
  });
}

async function save() {
  const work = history.now;
  let picture = work[viewSwitch.value];
  if (viewSwitch.value === "result") {
    const { result } = work;
    if (!isFree()) return;
    // The server joins the moved tiles, since a canvas has only 8 bits and no colour profile.
    const ask = () => fetchPicture("jigsaw/solve", around(result, result.tiles), uploads(work), work.name, "solved");
    picture = result.tiles === result.picture.answer.placements ? result.picture : await ask();
    if (!picture) return;
    verdicts.set((downloaded = result.tiles), picture.answer);
    show();
  }
  download(picture.file, picture.file.name);
}

async function saveCropped() {
  if (!isFree()) return;
  const { name, result } = history.now;
  const fields = { ...around(result, result.tiles), crop: true };
  const picture = await fetchPicture("jigsaw/solve", fields, { picture: uploads(history.now).picture }, name, "cropped");
  if (!picture) return;
  downloaded = result.tiles;
  download(picture.file, picture.file.name);
  show();
}

function startButtons() {
  const onChosen = (act) => () => (picker.chosen ? act(picker.chosen) : statusLine.say("First click a tile."));
  onClick("tile-turn", onChosen(turnTile));
  onClick("tile-mirror", onChosen(mirrorTile));
  onClick("tile-pin", onChosen(pinTile));
  onClick("picture-again", solveAgain);
  onClick("picture-turn", turnAll);
  onClick("picture-mirror", () => edit(({ tiles, picture }) => ({ tiles: allMirrored(tiles, picture.answer) })));
  onClick("picture-crop", saveCropped);
  onClick("picture-scramble", scramble);
  onClick("picture-watch", () => watchAssembly(history.now, picker));
  onClick("picture-dashes", () => {
    byId("picture-dashes").ariaPressed = byId("picture-dashes").ariaPressed !== "true";
    showMarks(history.now, picker);
  });
  for (const button of scene.querySelectorAll(".download")) button.addEventListener("click", save);
  byId("picture-view").addEventListener("change", show);
  undoButtons.listen((travel) => isFree() && setHistory(travel(history)));
}

function startForms() {
  const noReference = byId("picture-no-reference");
  onSubmit(form, () => solveAfresh());
  onSubmit(gridForm, () => solveAfresh(typedGrid()));
  gridForm.addEventListener("input", () => showMarks(history.now, picker));
  form.addEventListener("reset", () => (noReference.hidden = true));
  reference.addEventListener("change", () => (noReference.hidden = reference.files.length === 0));
  onClick(noReference.id, () => {
    reference.value = "";
    reference.focus();
    noReference.hidden = true;
  });
}

/** `toCardboard(files)` takes over files that turn out to show cardboard pieces. */
export function startPicture(toCardboard) {
  openAsCardboard = toCardboard;
  startButtons();
  startForms();
  addEventListener("beforeunload", (event) => {
    const result = history.now?.result;
    if (result?.edited && result.tiles !== downloaded) event.preventDefault();
  });
  setHistory(history);
  return { open, useSample };
}
