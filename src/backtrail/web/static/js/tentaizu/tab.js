// The Tentaizu tab: marking, typing hints, and asking for help.

import { Desk } from "../desk.js";
import { byId, element, plural } from "../dom.js";
import { Grid } from "../grid.js";
import { Replay } from "../replay.js";
import { framesOf } from "./explanation.js";
import { Game, withoutMarks, written } from "./game.js";
import { fromLink, toLink } from "./link.js";
import { startSidebar } from "./sidebar.js";
import { drawSky } from "./sky.js";

const CLASSIC = { rows: ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"], total: 10 };
const NEXT_MARK = { ".": "*", "*": "x", x: "." };
const PLAY_KEYS = { s: "*", "*": "*", x: "x", ".": ".", delete: ".", backspace: "." };
const HINT_LEVELS = ["Where to look", "Why", "The answer"];
const HINT_BUTTONS = ["Hint", "Why?", "Answer", "Mark it"];
const MOST_CELLS_GRADED = 400; // Grading a larger board would hold up each keystroke's verdict.

const game = new Game();
const desk = new Desk(byId("sky-desk"));
const replay = new Replay(byId("sky-replay"));
const grid = new Grid(byId("sky"), { press, key });
const mode = byId("sky-mode").elements.mode;
const editing = () => mode.value === "edit";

let view = "game"; // Or "explain" or "odds".
let advice = null; // The last hint, while the board is as it was.

function draw(accents = {}, board = game.board) {
  const { rows, total } = board;
  const marked = rows.join("").split("*").length - 1;
  drawSky(grid, board, accents);
  byId("sky-title").textContent = `${rows.length} × ${rows[0].length}, ${total === null ? "any number of stars" : plural(total, "star")}`;
  byId("sky-tally").textContent = total === null ? `${marked} marked` : `${marked} of ${total} marked`;
  byId("sky-hint").textContent = HINT_BUTTONS[advice?.level ?? 0];
  byId("sky-explain").ariaPressed = view === "explain";
  byId("sky-odds").ariaPressed = view === "odds";
  return marked;
}

/** Leave any hint or explanation, and show the game as it stands. */
function showGame(note = "") {
  desk.abandon();
  replay.close();
  view = "game";
  advice = null;
  byId("sky").classList.toggle("editing", editing());
  byId("sky-edit").hidden = !editing();
  byId("sky-play").hidden = editing();
  byId("sky-undo").ariaDisabled = byId("sky-edit-undo").ariaDisabled = !game.canUndo;
  byId("sky-total").value = game.board.total ?? "";
  byId("sky-link").value = toLink(game.board);
  desk.say(note || (editing() ? "Choose a cell, and type its hint." : "Find the stars. Stuck? Ask for a hint."));
  return draw();
}

function refresh() {
  const withOdds = view === "odds";
  const marked = showGame();
  if (editing()) judgePuzzle();
  else if (withOdds) showOdds();
  else if (marked > 0) noticeSolved(marked);
}

function change(board) {
  game.change(board);
  refresh();
}

function undo() {
  game.undo();
  refresh();
}

function write(row, column, symbol) {
  if (view === "explain") return showGame(); // The board on show is not the player's.
  if (editing() || game.board.rows[row][column] in NEXT_MARK) change(written(game.board, [[row, column]], symbol));
}

function press(row, column) {
  if (!editing()) write(row, column, NEXT_MARK[game.board.rows[row][column]]);
}

function key(row, column, name) {
  const typed = name.toLowerCase();
  let symbol = PLAY_KEYS[typed];
  if (editing() && symbol !== ".") symbol = /^[0-8?]$/.test(typed) ? typed : undefined;
  if (symbol) write(row, column, symbol);
  else if (typed === "u") undo();
  return Boolean(symbol) || typed === "u";
}

async function noticeSolved(marked) {
  if (game.board.total !== null && marked !== game.board.total) return;
  const verdict = await desk.ask("tentaizu/check", game.board);
  if (verdict?.status === "solved") desk.say(verdict.text, { tone: "good" });
}

async function judgePuzzle(note = "") {
  const puzzle = withoutMarks(game.board);
  const grade = puzzle.rows.join("").length <= MOST_CELLS_GRADED;
  const answer = await desk.ask("tentaizu/solve", { ...puzzle, grade });
  if (!answer) return;
  const tone = { unique: "good", multiple: "plain", none: "bad" }[answer.status];
  draw({ wrong: answer.clash?.hints, differs: answer.differences });
  desk.say([answer.text, note].join("\n").trim(), { tone });
}

async function giveHint() {
  if (advice?.step) {
    return change(written(written(game.board, advice.step.stars, "*"), advice.step.empty, "x"));
  }
  const level = (advice?.level ?? 0) + 1;
  if (!advice) showGame();
  const answer = await desk.ask("tentaizu/hint", { ...game.board, level });
  if (!answer) return;
  advice = answer.status === "step" ? answer : null;
  const trouble = ["wrong", "impossible"].includes(answer.status);
  draw({ [trouble ? "wrong" : "lit"]: answer.look, fresh: answer.step ? [...answer.step.stars, ...answer.step.empty] : [] });
  desk.say(answer.text, {
    heading: advice ? `Hint ${level} of 3: ${HINT_LEVELS[level - 1]}` : "",
    tone: trouble ? "bad" : answer.status === "solved" ? "good" : "plain",
    list: answer.step?.cases.map(({ text }) => text),
  });
}

async function check() {
  showGame();
  const verdict = await desk.ask("tentaizu/check", game.board);
  if (!verdict) return;
  draw({ wrong: [...verdict.wrong, ...verdict.hints] });
  desk.say(verdict.text, { tone: ["solved", "right"].includes(verdict.status) ? "good" : "bad" });
}

async function explain() {
  showGame();
  const puzzle = withoutMarks(game.board);
  const explanation = await desk.ask("tentaizu/explain", puzzle);
  if (!explanation) return;
  const frames = framesOf(puzzle, explanation);
  view = "explain";
  replay.open({
    length: frames.length - 1,
    stepsPerSecond: 0.4,
    show(position) {
      const { board, accents, text, ...style } = frames[position];
      draw(accents, board);
      desk.say(text, style);
    },
  });
}

async function showOdds() {
  showGame();
  view = "odds";
  draw();
  const answer = await desk.ask("tentaizu/count", game.board);
  if (!answer) return;
  if (answer.solutions === "0") return desk.say("No solution fits these hints and marks, so there are no odds.", { tone: "bad" });
  draw({ odds: answer.probabilities });
  desk.say(`There ${answer.solutions === "1" ? "is" : "are"} ${answer.text}, with your marks taken as right. Each open cell shows its chance of a star.`);
}

function play(board, note, judge = true) {
  mode.value = "play";
  game.change(board);
  showGame(note);
  byId("sky").scrollIntoView({ block: "nearest" });
  if (judge) judgePuzzle(note);
}

function edit(board) {
  mode.value = "edit";
  change(board);
  grid.focus();
}

function openLink(parts) {
  const board = fromLink(parts);
  if (!board) return desk.say("That link holds no puzzle that this page can read. It may have been cut short.", { tone: "bad" });
  // Following the link to the game in hand must not wipe its marks.
  play(toLink(board) === toLink(game.board) ? game.board : board, "This puzzle came from a link.");
}

export function startTentaizu() {
  const actions = {
    "sky-hint": giveHint,
    "sky-check": check,
    "sky-explain": () => (view === "explain" ? showGame() : explain()),
    "sky-odds": () => (view === "odds" ? showGame() : showOdds()),
    "sky-undo": undo,
    "sky-edit-undo": undo,
    "sky-clear": () => change(withoutMarks(game.board)),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  for (const [symbol, name] of [..."012345678"].map((digit) => [digit, digit]).concat([["?", "Hole"], [".", "Blank"]])) {
    const button = byId("sky-keypad").appendChild(element("button", {}, name));
    button.addEventListener("click", () => write(...grid.cursor, symbol));
  }
  byId("sky-mode").addEventListener("change", refresh);
  byId("sky-total").addEventListener("input", ({ target }) => {
    if (target.checkValidity()) change({ ...game.board, total: target.value === "" ? null : target.valueAsNumber });
  });
  grid.node.addEventListener("contextmenu", (event) => {
    const cell = grid.cellOf(event.target);
    if (!cell || editing()) return;
    event.preventDefault();
    write(...cell, game.board.rows[cell[0]][cell[1]] === "x" ? "." : "x");
  });
  startSidebar({ desk, play, edit });
  if (!game.board) game.change(CLASSIC);
  refresh();
  return { openLink };
}
