// The Tentaizu stage: it shows the open game, and the answers to what the player asks about it.

import { byId, plural, showParts } from "../dom.js";
import { Grid } from "../grid.js";
import { UndoButtons } from "../history.js";
import { Replay } from "../replay.js";
import { StatusLine } from "../status-line.js";
import {
  cellCount, decided, drawBoard, hasHints, hasMarks, progressOf, samePuzzle, starsMarked, titleOf, withoutMarks, written,
} from "./board.js";
import { Games } from "./games.js";

const HINT_BUTTONS = ["Hint", "Why?", "Answer", "Mark it"];

export const games = new Games();
export const stage = byId("tentaizu-stage");
export const statusLine = new StatusLine(byId("tentaizu-status"));
export const replay = new Replay(byId("tentaizu-replay"));
export const grid = new Grid(byId("tentaizu-board"));
export const undoButtons = new UndoButtons(stage);
export const modeSwitch = byId("tentaizu-mode").elements.mode;
export const editing = () => games.game.mode === "edit";

/** `view` is "game", "explain" or "odds". `hint` is the last one, while the board is as it was. */
export const shown = { view: "game", hint: null };

/** The history as far as Undo and Redo may go in it. In play they leave typed hints alone. */
export function reachable() {
  const { now, earlier, later } = games.game.history;
  const mayGo = (board) => board && (editing() || samePuzzle(board, now));
  return { now, earlier: mayGo(earlier.at(-1)) ? earlier : [], later: mayGo(later[0]) ? later : [] };
}

function draw(accents = {}, board = games.board) {
  drawBoard(grid, board, accents);
  showParts(stage, shown.view === "explain" ? "explain" : games.game.mode);
  byId("tentaizu-title").textContent = titleOf(board);
  byId("tentaizu-progress").textContent = progressOf(board);
  byId("tentaizu-hint").textContent = HINT_BUTTONS[shown.hint?.level ?? 0];
  byId("tentaizu-odds").ariaPressed = shown.view === "odds";
}

/** Leave any hint or explanation, and show the game as it stands. */
export function showGame(note = "") {
  statusLine.abandon();
  replay.close();
  Object.assign(shown, { view: "game", hint: null });
  modeSwitch.value = games.game.mode;
  byId("tentaizu-board").classList.toggle("editing", editing());
  byId("tentaizu-unsaved").hidden = games.isSaved;
  undoButtons.show(reachable());
  statusLine.say(note || (editing() ? "Choose a cell, and type its hint." : "Find the stars. Stuck? Ask for a hint."));
  draw();
}

const HINT_LEVELS = ["Where to look", "Why", "The answer"];
const NOT_SOLVED = "Every star is placed, but this is no solution. “Check” shows what is wrong.";
const MAX_CELLS_GRADED = 400; // Grading a larger board would hold up each keystroke's verdict.

let explained = null; // The last explanation, as { puzzle, frames, position }: it resumes there.
const spoiled = new Set(); // The games whose player has agreed to see the answer in the odds.

/** Say whether the puzzle has exactly one solution. */
export async function judgePuzzle(note = "", offers = {}) {
  const puzzle = withoutMarks(games.board);
  const answer = await statusLine.ask("tentaizu/solve", { ...puzzle, grade: cellCount(puzzle) <= MAX_CELLS_GRADED });
  if (!answer) return;
  // Before her first hint, an author needs to be told how to begin, and no verdict.
  if (editing() && !hasHints(puzzle) && answer.status === "multiple") return;
  const tone = { unique: "good", multiple: "plain", none: "bad" }[answer.status];
  draw({ wrong: answer.clash?.hints, differs: answer.differences });
  statusLine.say([answer.text, note].join("\n").trim(), { tone, offers });
}

/** Tell a player who has placed every star whether she has finished. It gives no cell away. */
export async function noticeEnding() {
  const { board } = games;
  const marked = starsMarked(board);
  if (!hasMarks(board) || marked < (board.total ?? 1)) return;
  if (marked > (board.total ?? marked)) {
    const text = `You have marked ${plural(marked, "star")}, and the total is ${board.total}.`;
    return statusLine.say(text, { tone: "bad" });
  }
  const verdict = await statusLine.ask("tentaizu/check", board);
  if (verdict?.status === "solved") {
    games.noteSolved(board);
    statusLine.say(verdict.text, { tone: "good" });
  } else if (verdict && board.total !== null) {
    statusLine.say(NOT_SOLVED, { tone: "bad" });
  }
}

/** Each call gives the next of the three levels. */
export async function giveHint() {
  const level = (shown.hint?.level ?? 0) + 1;
  if (!shown.hint) showGame();
  const answer = await statusLine.ask("tentaizu/hint", { ...games.board, level });
  if (!answer) return;
  const { status, look, step, text } = answer;
  const trouble = ["wrong", "impossible"].includes(status);
  shown.hint = status === "step" ? answer : null;
  draw({ [trouble ? "wrong" : "lit"]: look, shared: step?.shared, toStar: step?.stars, toEmpty: step?.empty });
  statusLine.say(text, {
    heading: shown.hint ? `Hint ${level} of 3: ${HINT_LEVELS[level - 1]}` : "",
    tone: trouble ? "bad" : status === "solved" ? "good" : "plain",
    list: step?.cases.map((item) => item.text),
  });
}

export async function check() {
  showGame();
  const verdict = await statusLine.ask("tentaizu/check", games.board);
  if (!verdict) return;
  if (!hasMarks(games.board) && verdict.status === "right") {
    return statusLine.say("Nothing is marked yet. Click a cell.");
  }
  if (verdict.status === "solved") games.noteSolved(games.board);
  draw({ wrong: [...verdict.wrong, ...verdict.hints] });
  statusLine.say(verdict.text, { tone: ["solved", "right"].includes(verdict.status) ? "good" : "bad" });
}

export async function explain() {
  showGame();
  const puzzle = withoutMarks(games.board);
  if (!explained || !samePuzzle(explained.puzzle, puzzle)) {
    const explanation = await statusLine.ask("tentaizu/explain", puzzle);
    if (!explanation) return;
    explained = { puzzle, frames: framesOf(puzzle, explanation), position: 0 };
  }
  const { frames } = explained;
  shown.view = "explain";
  replay.open({
    length: frames.length - 1,
    start: explained.position,
    stepsPerSecond: 0.2,
    count: (position) => [frames[position].step, frames.at(-1).step],
    show(position) {
      const { board, accents, text, ...style } = frames[position];
      explained.position = position;
      draw(accents, board);
      statusLine.say(text, style);
    },
  });
}

export async function showOdds() {
  showGame();
  shown.view = "odds"; // At once, so that the odds stay on through quick marks.
  draw();
  const answer = await statusLine.ask("tentaizu/count", games.board);
  if (!answer) {
    if (!statusLine.busy && shown.view === "odds") switchOddsOff();
    return;
  }
  const isSure = answer.solutions === "1";
  if (answer.solutions === "0") {
    statusLine.say("No solution fits these hints and marks, so there are no odds.", { tone: "bad" });
  } else if (isSure && !spoiled.has(games.game.id)) {
    warnOfSpoiling();
  } else {
    draw({ odds: answer.probabilities });
    const count = `There ${isSure ? "is" : "are"} ${answer.text}`;
    const marks = hasMarks(games.board) ? ", with your marks taken as right" : "";
    statusLine.say(`${count}${marks}. Each open cell shows its chance of a star.`);
  }
  await noticeEnding();
}

function switchOddsOff() {
  shown.view = "game";
  draw();
}

function warnOfSpoiling() {
  switchOddsOff();
  const goOn = () => {
    spoiled.add(games.game.id);
    showOdds();
  };
  statusLine.say("Only one solution fits, so the odds would give the whole answer away.", {
    offers: { "Show them anyway": goOn },
  });
}

const OPENING =
  "Each step is the easiest there is. Its hints are circled. Your own marks are kept for when you come back.";

/**
 * An explanation as the frames of a replay: { step, board, accents, heading, text, list, tone }.
 * A step may take several frames, and the ending counts with the last step.
 */
function framesOf(puzzle, explanation) {
  const { steps, status, ending, clash, differences } = explanation;
  const frames = [];
  let board = puzzle;
  if (steps.length) frames.push({ step: 0, board, heading: "The explanation", text: OPENING });
  steps.forEach((step, index) => {
    const title = { step: index + 1, heading: `Step ${index + 1} of ${steps.length}: ${step.title}` };
    frames.push(...chainFrames(board, step.links, title));
    board = decided(board, step);
    const accents = { lit: step.because, shared: step.shared, fresh: [...step.stars, ...step.empty] };
    frames.push({ ...title, board, accents, text: step.text, list: step.cases.map(({ text }) => text) });
  });
  if (status === "multiple") {
    [explanation.stars, explanation.other].forEach((stars, index) => {
      const heading = index ? "Another of the solutions" : "One of the solutions";
      const accents = { differs: differences };
      frames.push({ step: steps.length, board: written(board, stars, "*"), accents, heading, text: ending });
    });
  } else {
    const tone = status === "unique" ? "good" : "bad";
    frames.push({ step: steps.length, board, accents: { wrong: clash?.hints }, text: ending, tone });
  }
  return frames;
}

/** A "suppose…" chain link by link, with what it supposes drawn faintly. */
function* chainFrames(board, links, title) {
  let supposed = [];
  for (const [index, link] of links.entries()) {
    board = decided(board, link);
    supposed = [...supposed, ...link.stars, ...link.empty];
    const accents = { supposed, [index === links.length - 1 ? "wrong" : "lit"]: link.because };
    yield { ...title, board, accents, text: link.text };
  }
}
