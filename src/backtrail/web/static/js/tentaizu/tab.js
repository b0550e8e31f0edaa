// The Tentaizu tab: what each click and key does to the open game.

import { bringIntoView, button, byId, onClick } from "../dom.js";
import { changed, same, undone } from "../history.js";
import { cellCount, decided, fromLink, hasMarks, withoutMarks, written } from "./board.js";
import { showLink, startSidebar } from "./sidebar.js";
import {
  check, editing, explain, games, giveHint, grid, judgePuzzle, modeSwitch, noticeEnding, reachable, replay,
  showGame, shown, showOdds, stage, statusLine, undoButtons,
} from "./stage.js";

const NEXT_MARK = { ".": "*", "*": "x", x: "." };
const PLAY_KEYS = { s: "*", "*": "*", x: "x", ".": ".", delete: ".", backspace: "." };
const KEYPAD_NAMES = { "?": "Hole", ".": "Blank" };
const BROKEN_LINK = "That link holds no puzzle that this page can read. It may have been cut short.";

const showTotal = startTotalField();
let onShow = null; // The game as it was last shown, to tell whether another tab has changed it.

function showAll(note) {
  onShow = games.game;
  showGame(note);
  showTotal();
  showLink();
}

function refresh() {
  const withOdds = shown.view === "odds";
  showAll();
  if (editing()) judgePuzzle();
  else if (withOdds) showOdds();
  else noticeEnding();
}

function setHistory(history) {
  games.update({ history });
  refresh();
}

const change = (board) => setHistory(changed(games.game.history, board));

function travel(step) {
  const allowed = reachable();
  if (step(allowed) !== allowed) setHistory(step(games.game.history));
}

/** Turn to a game. With a `note` on where it came from, its puzzle may be judged too. */
function open(game, note = "", { judge = false, offers = {} } = {}) {
  const left = games.game;
  games.open(game);
  showAll(note);
  bringIntoView(stage);
  if (editing()) grid.focus([0, 0]);
  const isWorthReturning = note && left.id !== game.id && left.history.earlier.length > 0;
  if (isWorthReturning && Object.keys(offers).length === 0) offers = { "Back to my last game": () => open(left) };
  if (note) statusLine.say(note, { offers });
  if (judge || editing()) judgePuzzle(note, offers);
  else noticeEnding();
}

/** Open a board just as it came. If she has played its puzzle, that game is offered beside it. */
function openBoard(board, origin, note) {
  const known = games.ofPuzzle(board);
  const played = known.find(({ history: { now } }) => hasMarks(now) && !same(now, board));
  const game = known.find(({ history }) => same(history.now, board)) ?? games.add(board, origin);
  if (!played) return open(game, note, { judge: true });
  const offers = { "Open my saved game": () => open(played) };
  open(game, `${note} You have played this puzzle before.`.trim(), { judge: true, offers });
}

function openLink(address) {
  const board = fromLink(address);
  if (board) return openBoard(board, "From a link", "This puzzle came from a link. Your others are under “Your games”.");
  showGame();
  statusLine.announce(BROKEN_LINK, { tone: "bad" });
}

/** During an explanation the board on show is not the player's, and nothing may change hers. */
function isExplaining() {
  if (shown.view !== "explain") return false;
  replay.pause();
  byId("tentaizu-back").animate({ scale: [1, 1.1, 1] }, 300);
  byId("tentaizu-progress").textContent = "Go back to make a mark";
  return true;
}

function write(row, column, symbol) {
  const markable = games.board.rows[row][column] in NEXT_MARK;
  if (!isExplaining() && (editing() || markable)) change(written(games.board, [[row, column]], symbol));
}

function press(row, column) {
  if (!editing()) write(row, column, NEXT_MARK[games.board.rows[row][column]]);
}

function key(row, column, name) {
  const typed = name.toLowerCase();
  let symbol = PLAY_KEYS[typed];
  if (editing() && symbol !== ".") symbol = /^[0-8?]$/.test(typed) ? typed : undefined;
  if (symbol) write(row, column, symbol);
  else if (typed === "u" && !isExplaining()) travel(undone);
  return Boolean(symbol) || typed === "u";
}

function rightClick(event) {
  const cell = grid.cellOf(event.target);
  if (!cell || editing()) return;
  event.preventDefault();
  const [row, column] = cell;
  write(row, column, games.board.rows[row][column] === "x" ? "." : "x");
}

function followOtherTabs() {
  const { mode, history } = games.game;
  const hasChanged = mode !== onShow.mode || !same(history, onShow.history);
  if (hasChanged && shown.view !== "explain") refresh();
}

function startButtons() {
  onClick("tentaizu-hint", () => (shown.hint?.step ? change(decided(games.board, shown.hint.step)) : giveHint()));
  onClick("tentaizu-check", check);
  onClick("tentaizu-explain", explain);
  onClick("tentaizu-back", refresh);
  onClick("tentaizu-odds", () => {
    if (shown.view !== "odds") return showOdds();
    showGame();
    noticeEnding();
  });
  onClick("tentaizu-clear", () => change(withoutMarks(games.board)));
  for (const symbol of "012345678?.") {
    byId("tentaizu-keypad").append(button(KEYPAD_NAMES[symbol] ?? symbol, () => write(...grid.cursor, symbol)));
  }
  byId("tentaizu-mode").addEventListener("change", () => {
    games.update({ mode: modeSwitch.value });
    refresh();
  });
  undoButtons.listen(travel);
}

export function startTentaizu() {
  grid.listen({ press, key });
  grid.node.addEventListener("contextmenu", rightClick);
  addEventListener("storage", followOtherTabs);
  startButtons();
  startSidebar({ open, openBoard, refresh });
  refresh();
  return { openLink };
}

/**
 * "Stars in all". What is typed takes effect at once, but one visit to the field is one change.
 * Returns what brings the field up to date.
 */
function startTotalField() {
  const field = byId("tentaizu-total");
  let before = null; // The history as it was when the typing began.
  let isOwnChange = false;

  function show() {
    if (isOwnChange) return; // Rewriting a field while it is typed in would move the caret.
    before = null;
    field.max = cellCount(games.board);
    field.value = games.board.total ?? "";
  }

  field.addEventListener("input", () => {
    before ??= games.game.history;
    const { valid } = field.validity;
    const total = field.value === "" ? null : field.valueAsNumber;
    isOwnChange = true;
    setHistory(valid ? changed(before, { ...before.now, total }) : before);
    isOwnChange = false;
    if (valid) return;
    statusLine.abandon();
    const rule = `“Stars in all” is a whole number from 0 to ${field.max}, or empty for any.`;
    statusLine.say(`${rule} It is still ${before.now.total ?? "any"}.`, { tone: "bad" });
  });
  field.addEventListener("blur", show);
  return show;
}
