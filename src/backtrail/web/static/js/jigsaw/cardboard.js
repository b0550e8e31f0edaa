// A cardboard jigsaw: the pieces that were found in the photos, and then where each goes, a piece
// at a time. That piece is lit in its photo, and in the puzzle or on the lid.

import { bringIntoView, byId, download, onClick, plural, randomName, setHidden, showParts } from "../dom.js";
import { begun, changed, UndoButtons } from "../history.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import { everyTab } from "../store.js";
import { assemblyStep, lidStep } from "./instructions.js";
import { kept } from "./kept.js";
import { turnedPuzzle } from "./turned-puzzle.js";
import { fileOf, imageOf, pathOf, pictureOf, Viewer } from "./viewer.js";

const statusLine = new StatusLine(byId("cardboard-status"));
const sideLine = new StatusLine(byId("cardboard-open-status"));
const guideLine = new StatusLine(byId("cardboard-guide-status"));
const replay = new Replay(byId("cardboard-replay"));
const photoViewer = new Viewer(byId("cardboard-photo"), "Photo");
const puzzleViewer = new Viewer(byId("cardboard-puzzle"), "Puzzle");
const undoButtons = new UndoButtons(byId("cardboard-aside"));
const choice = byId("cardboard-choice");
const lidField = byId("cardboard-lid-file");
const sizeField = byId("cardboard-size");
const hitTester = document.createElement("canvas").getContext("2d");

let history = null; // Of { found, turns }: a request with its answer, and its turns clockwise.
let fitted = null; // The same as it is on show, with the pieces in the order of their `steps`.
let paintedPhoto = null;

function showState(state) {
  for (const id of ["cardboard-scene", "cardboard-aside"]) showParts(byId(id), state);
}

function showNothing() {
  showState("nothing");
  byId("cardboard-progress").textContent = "";
  statusLine.say("Choose photos of the pieces, or use the sample.");
}

function setLid(file) {
  const transfer = new DataTransfer();
  if (file) transfer.items.add(file);
  lidField.files = transfer.files;
  setHidden(byId("cardboard-no-lid"), !file, lidField);
}

/** The server sends a reduced copy of a photo or of a part of it, and nothing for a bare silhouette. */
async function withImage({ jpeg, ...photo }) {
  return { ...photo, image: jpeg && (await imageOf(fileOf(jpeg, photo.file, "image/jpeg"))) };
}

async function unpack(request, raw, id = randomName()) {
  const photos = raw.pictures.map((photo, index) =>
    withImage({ ...photo, ...raw.previews[index], leftOut: raw.left_out[index] }));
  return {
    request,
    raw,
    photos: await Promise.all(photos),
    lid: raw.lid && !raw.framed ? await withImage({ ...raw.lid, file: "The lid" }) : null,
    picture: await pictureOf(raw, "puzzle.png"),
    toJSON: () => id,
  };
}

function ask(line, route, { files, lid, size }, unpack) {
  const upload = { picture: files, ...(lid && { reference: [lid] }) };
  return line.ask(route, size ? { size } : {}, { upload, unpack });
}

async function open(files) {
  replay.pause();
  bringIntoView(byId("jigsaw-stage"));
  const request = { files, lid: lidField.files[0], size: sizeField.value.trim() };
  const line = statusLine.busy ? sideLine : statusLine; // A file may be refused, and then the work goes on.
  sideLine.abandon();
  sideLine.clear();
  const found = await ask(line, "jigsaw/pieces", request, (raw) => unpack(request, raw));
  if (!found) return;
  if (line === sideLine) statusLine.abandon();
  const now = { found, turns: 0 };
  setHistory(history ? changed(history, now) : begun(now));
}

/** Solve the photos in hand again, if there are any, with another lid or size. */
const reopen = () => history && open(fitted.request.files);

function setHistory(next, step = 0) {
  const { found, turns } = next.now;
  const isNew = found !== history?.now.found;
  history = next;
  const picture = turnedPuzzle(found.picture, turns);
  const { pieces } = picture.answer;
  const placed = pieces.filter(({ order }) => order !== null).sort((one, other) => one.order - other.order);
  fitted = { ...found, picture, steps: found.lid ? pieces : placed };
  showState("fitted");
  setHidden(byId("cardboard-turn"), Boolean(found.lid));
  undoButtons.show(history);
  guideLine.clear();
  if (isNew) {
    choice.replaceChildren(...fitted.photos.map(({ file }) => new Option(file)));
    setLid(found.request.lid);
    sizeField.value = found.request.size;
    kept.save("cardboard", { request: found.request, raw: found.raw, id: found.toJSON() });
  }
  if (found.lid) paint(puzzleViewer, found.lid);
  else puzzleViewer.paint(picture.image, "The finished puzzle");
  const { length } = fitted.steps;
  replay.open({ length, start: isNew ? step : replay.position, stepsPerSecond: 0.5, show: showStep });
  if (length === 0) replay.close();
  if (!byId("cardboard-scene").hidden) bringIntoView(byId("jigsaw-stage"));
}

async function restore() {
  const saved = await kept.load("cardboard");
  const found = saved && (await unpack(saved.request, saved.raw, saved.id));
  if (!found || history || statusLine.busy) return;
  const place = everyTab.load("cardboard");
  const { turns, step } = place?.id === saved.id ? place : { turns: 0, step: 0 };
  setHistory(begun({ found, turns }), step);
}

function clear() {
  const before = history;
  const step = replay.position;
  history = null;
  replay.close();
  setLid(null);
  kept.remove("cardboard");
  showNothing();
  statusLine.say("The photos are cleared.", { offers: { "Bring them back": () => setHistory(before, step) } });
}

function savePicture() {
  const { found, turns } = history.now;
  const save = (file) => download(file, found.picture.file.name);
  if (turns) fitted.picture.image.toBlob(save);
  else save(found.picture.file);
}

async function saveGuide() {
  guideLine.clear();
  const guide = await ask(guideLine, "jigsaw/guide", fitted.request);
  if (!guide) return;
  download(guide, "guide.pdf");
  if (history.now.turns) guideLine.announce("The guide has the puzzle as it was before you turned it.");
}

async function useSample() {
  const answer = await statusLine.ask("jigsaw/sample-pieces");
  if (!answer) return;
  setLid(null);
  sizeField.value = "";
  open([fileOf(answer.png, "sample-pieces.png")]);
}

/** Each piece in the photo on show, with where it lies there. */
function inPhoto() {
  const { file } = fitted.photos[choice.selectedIndex];
  return fitted.picture.answer.pieces.flatMap((piece) =>
    piece.seen.filter((seen) => seen.file === file).map(({ outline }) => ({ outline, piece })));
}

/** Each piece's places on the lid, or its place in the puzzle. */
function inPuzzle() {
  const outlinesOf = (piece) => (fitted.lid ? piece.on_lid : [piece.outline]);
  return fitted.steps.flatMap((piece) => outlinesOf(piece).map((outline) => ({ outline, piece })));
}

const pathOfAll = (shapes) => pathOf(shapes.map(({ outline }) => outline));

function labelOf(outline, text) {
  const [x, y] = [0, 1].map((axis) => outline.reduce((sum, point) => sum + point[axis], 0) / outline.length);
  const reach = Math.max(...outline.map(([u, v]) => Math.hypot(u - x, v - y)));
  return { text, x, y, size: reach * Math.min(0.7, 2.2 / String(text).length) };
}

function paint(viewer, { file, width, height, image, origin, step }) {
  const pen = viewer.blank([width, height], file);
  if (image) pen.drawImage(image, ...origin, image.naturalWidth * step, image.naturalHeight * step);
}

function showPhoto(lit) {
  const photo = fitted.photos[choice.selectedIndex];
  if (photo !== paintedPhoto) paint(photoViewer, (paintedPhoto = photo));
  const pieces = inPhoto();
  const gaps = fitted.raw.gaps.filter(({ file }) => file === photo.file);
  const litGaps = gaps.filter((gap) => !lit || gap.pieces.some(({ number }) => number === lit.number));
  photoViewer.mark({
    found: pathOfAll(pieces),
    "left-out": gaps.length ? "" : pathOf(photo.leftOut),
    chosen: pathOfAll([...pieces.filter(({ piece }) => piece === lit), ...litGaps]),
  }, [
    ...pieces.map(({ outline, piece }) => labelOf(outline, piece.number)),
    ...gaps.map((gap) => labelOf(gap.outline, gap.pieces.map(({ number }) => number).join(", "))),
  ]);
}

function showPuzzle(lit, step) {
  const all = inPuzzle();
  const chosen = all.filter(({ piece }) => piece === lit);
  if (fitted.lid) {
    const shown = lit ? chosen : all.filter(({ piece }) => piece.spot);
    const labels = shown.map(({ outline, piece }) => labelOf(outline, piece.number + (piece.spot ? "" : "?")));
    puzzleViewer.mark({ [lit ? "chosen" : "found"]: pathOfAll(shown) }, labels);
  } else {
    puzzleViewer.mark({ waiting: lit && pathOfAll(all.slice(step)), chosen: pathOfAll(chosen) });
  }
  if (chosen.length) puzzleViewer.reveal(chosen[0].outline[0]);
}

/** Step 0 shows every piece that was found, and the finished puzzle or the lid. */
function showStep(step) {
  const { steps, photos, picture: { answer } } = fitted;
  const piece = steps[step - 1];
  const shown = piece?.seen[0].file ?? answer.gaps[0]?.file;
  if (shown) choice.selectedIndex = photos.findIndex(({ file }) => file === shown);
  showPhoto(piece);
  showPuzzle(piece, step);
  everyTab.save("cardboard", { id: fitted.toJSON(), turns: history.now.turns, step });
  const placed = steps.filter(({ spot }) => spot || !fitted.lid).length;
  byId("cardboard-progress").textContent = `${plural(answer.pieces.length, "piece")} found, ${placed} placed`;
  if (!piece) {
    const advice = steps.length ? " Step through the pieces, or tap one." : "";
    return statusLine.say(answer.text.replaceAll("\n", " ") + advice, { tone: answer.doubtful ? "bad" : "good" });
  }
  photoViewer.reveal(piece.seen[0].centre);
  const heading = `Piece ${piece.number}, in ${piece.seen[0].file}`;
  statusLine.say(fitted.lid ? lidStep(piece, answer) : assemblyStep(piece, answer), { heading });
}

/** A click on one of `candidates()`, each { piece, outline }, goes to that piece's step. */
function followClicks(viewer, candidates) {
  viewer.sheet.addEventListener("click", (event) => {
    const point = viewer.pointOf(event);
    const isHit = ({ outline }) => hitTester.isPointInPath(new Path2D(pathOf([outline])), ...point);
    const piece = candidates().find(isHit)?.piece;
    if (fitted.steps.includes(piece)) replay.jump(fitted.steps.indexOf(piece) + 1);
    else if (piece) statusLine.say(assemblyStep(piece, fitted.picture.answer), { heading: `Piece ${piece.number}` });
  });
}

function startFields() {
  const more = byId("cardboard-more");
  onClick("cardboard-add", () => more.click());
  more.addEventListener("change", () => {
    if (more.files.length) open([...fitted.request.files, ...more.files]);
    more.value = ""; // So that choosing the same file again is a change too.
  });
  const takeLid = (file) => {
    setLid(file);
    reopen();
  };
  lidField.addEventListener("change", () => takeLid(lidField.files[0]));
  onClick("cardboard-no-lid", () => takeLid(null));
  sizeField.addEventListener("change", reopen);
}

export function startCardboard() {
  followClicks(photoViewer, inPhoto);
  followClicks(puzzleViewer, inPuzzle);
  choice.addEventListener("change", () => {
    replay.pause();
    showPhoto(fitted.steps[replay.position - 1]);
    bringIntoView(byId("jigsaw-stage"));
  });
  onClick("cardboard-turn", () => setHistory(changed(history, { ...history.now, turns: (history.now.turns + 1) % 4 })));
  undoButtons.listen((travel) => setHistory(travel(history)));
  onClick("cardboard-clear", clear);
  onClick("cardboard-download", savePicture);
  onClick("cardboard-guide", saveGuide);
  startFields();
  showNothing();
  restore();
  return { open, useSample };
}
