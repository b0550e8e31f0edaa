// A cardboard jigsaw: the pieces that were found in the photos, and then the assembly, a piece at a
// time, with that piece lit in its photo and in the puzzle.

import { bringIntoView, byId, cellName, download, onClick, plural, randomName, showParts } from "../dom.js";
import { begun, changed, UndoButtons } from "../history.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import { turnedPuzzle } from "./turned-puzzle.js";
import { fileOf, imageOf, pathOf, pictureOf, Viewer } from "./viewer.js";

const statusLine = new StatusLine(byId("cardboard-status"));
const guideLine = new StatusLine(byId("cardboard-guide-status"));
const replay = new Replay(byId("cardboard-replay"));
const photoViewer = new Viewer(byId("cardboard-photo"), "Photo");
const puzzleViewer = new Viewer(byId("cardboard-puzzle"), "Puzzle");
const undoButtons = new UndoButtons(byId("cardboard-aside"));
const choice = byId("cardboard-choice");
const hitTester = document.createElement("canvas").getContext("2d");

let history = null; // Of { found, turns }: the { files, photos, picture }, and its turns clockwise.
let fitted = null; // The same as it is on show, with the placed pieces in their order of `joining`.
let paintedPhoto = null;

function showState(state) {
  for (const id of ["cardboard-scene", "cardboard-aside"]) showParts(byId(id), state);
}

async function unpack({ previews, ...answer }) {
  const photos = answer.pictures.map(async (photo, index) => {
    const { jpeg, ...place } = previews[index] ?? {};
    return { ...photo, ...place, image: jpeg && (await imageOf(fileOf(jpeg, photo.file, "image/jpeg"))) };
  });
  return { photos: await Promise.all(photos), picture: await pictureOf(answer, "puzzle.png") };
}

async function open(files) {
  replay.pause();
  bringIntoView(byId("jigsaw-stage"));
  const found = await statusLine.ask("jigsaw/pieces", {}, { upload: { picture: files }, unpack });
  if (!found) return;
  const id = randomName();
  const now = { found: { ...found, files, toJSON: () => id }, turns: 0 };
  setHistory(history ? changed(history, now) : begun(now));
}

function setHistory(next) {
  const { found, turns } = next.now;
  const isNew = found !== history?.now.found;
  history = next;
  const picture = turnedPuzzle(found.picture, turns);
  const placed = picture.answer.pieces.filter(({ order }) => order !== null);
  fitted = { ...found, picture, joining: placed.sort((one, other) => one.order - other.order) };
  showState("fitted");
  undoButtons.show(history);
  guideLine.clear();
  if (isNew) choice.replaceChildren(...fitted.photos.map(({ file }) => new Option(file)));
  puzzleViewer.paint(picture.image, "The finished puzzle");
  replay.open({ length: placed.length, start: isNew ? 0 : replay.position, stepsPerSecond: 0.5, show: showStep });
  if (placed.length === 0) replay.close();
  bringIntoView(byId("jigsaw-stage"));
}

function savePicture() {
  const { found, turns } = history.now;
  const save = (file) => download(file, found.picture.file.name);
  if (turns) fitted.picture.image.toBlob(save);
  else save(found.picture.file);
}

async function saveGuide() {
  guideLine.clear();
  const guide = await guideLine.ask("jigsaw/guide", {}, { upload: { picture: fitted.files } });
  if (!guide) return;
  download(guide, "guide.pdf");
  if (history.now.turns) guideLine.announce("The guide has the puzzle as it was before you turned it.");
}

async function useSample() {
  const answer = await statusLine.ask("jigsaw/sample-pieces");
  if (answer) open([fileOf(answer.png, "sample-pieces.png")]);
}

/** Each piece in the photo on show, with where it lies there. */
function sightings() {
  const { file } = fitted.photos[choice.selectedIndex];
  return fitted.picture.answer.pieces.flatMap((piece) =>
    piece.seen.filter((seen) => seen.file === file).map((seen) => ({ ...seen, piece })));
}

/** The server sends a reduced copy of a photo or of a part of it, and nothing for a bare silhouette. */
function paintPhoto(photo) {
  const { file, width, height, image, origin, step } = (paintedPhoto = photo);
  const pen = photoViewer.blank([width, height], file);
  if (image) pen.drawImage(image, ...origin, image.naturalWidth * step, image.naturalHeight * step);
}

function showPhoto(lit) {
  const photo = fitted.photos[choice.selectedIndex];
  if (photo !== paintedPhoto) paintPhoto(photo);
  const all = sightings();
  const outlines = (some) => pathOf(some.map(({ outline }) => outline));
  const labels = all.map(({ piece, centre: [x, y], outline }) => {
    const reach = Math.max(...outline.map(([u, v]) => Math.hypot(u - x, v - y)));
    return { text: piece.number, x, y, size: 0.7 * reach };
  });
  photoViewer.mark({ found: outlines(all), chosen: outlines(all.filter(({ piece }) => piece === lit)) }, labels);
}

/** Step 0 shows every piece that was found, and the finished puzzle. */
function showStep(step) {
  const { joining, photos, picture: { answer } } = fitted;
  const piece = joining[step - 1];
  if (piece) choice.selectedIndex = photos.findIndex(({ file }) => file === piece.seen[0].file);
  showPhoto(piece);
  puzzleViewer.mark({
    waiting: piece && pathOf(joining.slice(step).map(({ outline }) => outline)),
    chosen: piece && pathOf([piece.outline]),
  });
  byId("cardboard-progress").textContent = `${plural(answer.pieces.length, "piece")} found, ${joining.length} placed`;
  if (!piece) {
    const advice = joining.length ? " Step through the assembly, or click a piece." : "";
    return statusLine.say(answer.text.replaceAll("\n", " ") + advice, { tone: answer.doubtful ? "bad" : "good" });
  }
  photoViewer.reveal(piece.seen[0].centre);
  puzzleViewer.reveal(piece.outline[0]);
  statusLine.say(instruction(piece), { heading: `Piece ${piece.number}, in ${piece.seen[0].file}` });
}

function instruction({ cell, angle, face_down, group, order, doubtful }) {
  const degrees = ((Math.round(angle) % 360) + 360) % 360;
  const turn = degrees <= 180 ? `${degrees}° clockwise` : `${360 - degrees}° anticlockwise`;
  const isFirst = fitted.joining[order - 2]?.group !== group;
  return [
    isFirst && (order === 1 ? "Start with this piece." : "Start a new group with this piece."),
    face_down && "Flip it over, from left to right.",
    `Turn it ${turn}. It goes to ${cellName(...cell)}.`,
    doubtful && "This fit is doubtful.",
  ].filter(Boolean).join(" ");
}

/** A click on one of `candidates()`, each { piece, outline }, goes to that piece's step. */
function followClicks(viewer, candidates) {
  viewer.sheet.addEventListener("click", (event) => {
    const point = viewer.pointOf(event);
    const isHit = ({ outline }) => hitTester.isPointInPath(new Path2D(pathOf([outline])), ...point);
    const piece = candidates().find(isHit)?.piece;
    if (fitted.joining.includes(piece)) replay.jump(fitted.joining.indexOf(piece) + 1);
    else if (piece) statusLine.say(`Piece ${piece.number} fits nowhere, and was set aside.`);
  });
}

export function startCardboard() {
  followClicks(photoViewer, sightings);
  followClicks(puzzleViewer, () => fitted.joining.map((piece) => ({ piece, outline: piece.outline })));
  choice.addEventListener("change", () => {
    replay.pause();
    showPhoto(fitted.joining[replay.position - 1]);
    bringIntoView(byId("jigsaw-stage"));
  });
  onClick("cardboard-turn", () => setHistory(changed(history, { ...history.now, turns: (history.now.turns + 1) % 4 })));
  undoButtons.listen((travel) => setHistory(travel(history)));
  onClick("cardboard-download", savePicture);
  onClick("cardboard-guide", saveGuide);
  showState("nothing");
  statusLine.say("Choose photos of the pieces, or use the sample.");
  return { open, useSample };
}
