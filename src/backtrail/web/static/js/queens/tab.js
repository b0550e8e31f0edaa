// The Queens tab: what each click and key does to the player's board.

import { among, bringIntoView, byId, onClick, onSubmit, plural, setUsable } from "../dom.js";
import { changed, UndoButtons } from "../history.js";
import { StatusLine } from "../status-line.js";
import { everyTab, thisTab } from "../store.js";
import {
  blockToggled, fixToggled, isFixed, loadHistory, moved, saveHistory, standsOnBlocked, withRows,
} from "./board.js";
import { closeReplay, explainNoMove, redrawStep, startSearchForm, step, watchSearch } from "./search.js";
import { describeTable, draw, drawSoon, grid, stage, statusLine, tableOf, wantsTable } from "./stage.js";

const newBoardLine = new StatusLine(byId("queens-new-status"));
const newBoardForm = byId("queens-new");
const undoButtons = new UndoButtons(stage);
const tool = byId("queens-tool").elements.tool;
const tools = {
  move,
  fix: (row, column) => change(fixToggled(history.now, row, column)),
  block: (row, column) => change(blockToggled(history.now, row, column)),
};

let history = loadHistory();
let setting = Promise.resolve(); // Gives true once a board that was asked for has become hers.
let reporting = Promise.resolve(); // Gives the attack report on her board, or null.

function setHistory(next, note = "") {
  if (next.now.rows.length !== history.now.rows.length) newBoardForm.elements.n.value = next.now.rows.length;
  history = next;
  for (const store of [thisTab, everyTab]) saveHistory(history, store);
  showBoard(note);
}

const change = (position, note) => setHistory(changed(history, position), note);

function showBoard(note = "") {
  const position = history.now;
  closeReplay();
  undoButtons.show(history);
  setUsable(byId("queens-free"), position.fixed.length + position.blocked.length > 0);
  drawSoon(position);
  reporting = statusLine.ask("queens/attacks", position).then((report) => {
    if (!report) return null;
    const { pairs, attacks, names } = report;
    draw({ ...position, pairs, attacks, names, ...(wantsTable() && tableOf(report)) });
    const [text, tone] = describe(position, report);
    statusLine.say(`${note} ${text}`.trim(), { tone });
    return report;
  });
}

function describe(position, report) {
  if (standsOnBlocked(position)) return ["A queen stands on a blocked square. Move her, or press “Complete”."];
  if (report.pairs === 0) return ["No two queens attack each other.", "good"];
  if (wantsTable()) return [describeTable(report)];
  return ["A line joins each attacking pair. Point at a pair of columns in the list to light its line."];
}

function use(action, row, column) {
  if (step) explainNoMove();
  else action(row, column);
}

function move(row, column, from = history) {
  if (isFixed(from.now, column)) {
    statusLine.say("That column’s queen is fixed. Choose “Fix”, and click her to free her.");
  } else if (among(from.now.blocked)(row, column)) {
    statusLine.say("That square is blocked. Choose “Block”, and click it to free it.");
  } else {
    setHistory(changed(from, moved(from.now, row, column)));
  }
}

function key(row, column, name) {
  const action = { f: tools.fix, b: tools.block }[name.toLowerCase()];
  if (action) use(action, row, column);
  return Boolean(action);
}

/** Dragging along a column moves its queen. The whole drag is one change. */
function followDrags() {
  let held = null;
  grid.node.addEventListener("pointerdown", (event) => (held = { cell: grid.cellOf(event.target), history }));
  grid.node.addEventListener("pointerover", (event) => {
    const cell = grid.cellOf(event.target);
    if (event.buttons !== 1) held = null;
    if (held?.cell && cell && !step && tool.value === "move") move(cell[0], held.cell[1], held.history);
  });
}

/** Take these rows, and say what that cost. */
function adopt(rows) {
  const [before, after] = [history.now, withRows(history.now, rows)];
  const freed = before.fixed.length + before.blocked.length - after.fixed.length - after.blocked.length;
  change(after, freed ? `That freed ${plural(freed, "square")}; Undo goes back.` : "");
}

function askForBoard(fields, use) {
  newBoardLine.clear();
  setting = newBoardLine.ask("queens/attacks", fields).then((report) => {
    if (report) use(report.rows);
    return Boolean(report);
  });
}

function scatter() {
  const { n } = newBoardForm.elements;
  if (!n.reportValidity()) return;
  askForBoard({ n: n.valueAsNumber || history.now.rows.length }, (rows) => {
    const { now } = history;
    const staysPut = (column) => rows.length === now.rows.length && isFixed(now, column);
    adopt(rows.map((row, column) => (staysPut(column) ? now.rows[column] : row)));
  });
}

function startNewBoardForm() {
  const { n, state } = newBoardForm.elements;
  const showResult = () => setting.then((isSet) => isSet && bringIntoView(stage));
  // The page does not scroll for a new N alone, since she may be on her way to “State”.
  let resizing = null; // The history `before` and `after` that. A state then takes the same Undo.
  n.addEventListener("change", async () => {
    if (!n.value || state.value) return;
    const before = history;
    scatter();
    if (await setting) resizing = { before, after: history };
  });
  onClick("queens-random", () => {
    scatter();
    showResult();
  });
  onSubmit(newBoardForm, (fields) => {
    if (!fields.state) scatter();
    else askForBoard(fields, (rows) => {
      state.value = "";
      if (history === resizing?.after) history = resizing.before;
      adopt(rows);
    });
    showResult();
  });
  n.value = history.now.rows.length;
}

async function complete() {
  await setting;
  const asked = reporting;
  const report = await asked;
  if (asked !== reporting) return; // She has moved on since.
  const { rows, fixed, blocked } = history.now;
  if (report?.pairs === 0 && !standsOnBlocked(history.now)) {
    return statusLine.say("Your board is a solution already, so it stays as it is.", { tone: "good" });
  }
  const answer = await statusLine.ask("queens/complete", { n: rows.length, placed: fixed, blocked });
  if (answer?.rows) change({ ...history.now, rows: answer.rows }, answer.text);
  else if (answer) statusLine.say(answer.text, { tone: "bad" });
}

export function startQueens() {
  grid.listen({ press: (row, column) => use(tools[tool.value], row, column), key });
  followDrags();
  undoButtons.listen((travel) => setHistory(travel(history)));
  onClick("queens-complete", complete);
  onClick("queens-free", () => change({ ...history.now, fixed: [], blocked: [] }));
  onClick("queens-moves", () => {
    byId("queens-moves").ariaPressed = !wantsTable();
    grid.node.classList.toggle("tabled", wantsTable());
    if (step) redrawStep();
    else showBoard();
  });
  onClick("queens-back", showBoard);
  onClick("queens-keep", () => adopt(step.rows));
  onSubmit(byId("queens-search"), async (fields) => {
    await setting;
    watchSearch({ ...fields, rows: history.now.rows });
  });
  startSearchForm();
  startNewBoardForm();
  saveHistory(history, thisTab);
  showBoard();
}
