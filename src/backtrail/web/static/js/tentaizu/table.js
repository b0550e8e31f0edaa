// What the parts of the Tentaizu tab share: the game, and how it is shown.

import { Desk } from "../desk.js";
import { byId, plural, setHidden } from "../dom.js";
import { Grid } from "../grid.js";
import { Replay } from "../replay.js";
import { Game, starsMarked } from "./game.js";
import { toLink } from "./link.js";
import { drawSky } from "./sky.js";

const HINT_BUTTONS = ["Hint", "Why?", "Answer", "Mark it"];

export const game = new Game();
export const desk = new Desk(byId("sky-desk"));
export const replay = new Replay(byId("sky-replay"));
export const grid = new Grid(byId("sky"));
export const mode = byId("sky-mode").elements.mode;
export const editing = () => mode.value === "edit";

/** `view` is "game", "explain" or "odds". `hint` is the last one, while the board is as it was. */
export const shown = { view: "game", hint: null };

export function draw(accents = {}, board = game.board) {
  const { rows, total } = board;
  const stars = total === null ? "any number of stars" : plural(total, "star");
  drawSky(grid, board, accents);
  byId("sky-title").textContent = `${rows.length} × ${rows[0].length}, ${stars}`;
  byId("sky-tally").textContent = `${starsMarked(board)}${total === null ? "" : ` of ${total}`} marked`;
  byId("sky-hint").textContent = HINT_BUTTONS[shown.hint?.level ?? 0];
  byId("sky-explain").ariaPressed = shown.view === "explain";
  byId("sky-odds").ariaPressed = shown.view === "odds";
}

/** Leave any hint or explanation, and show the game as it stands. */
export function showGame(note = "") {
  desk.abandon();
  replay.close();
  Object.assign(shown, { view: "game", hint: null });
  byId("sky").classList.toggle("editing", editing());
  setHidden(byId("sky-edit"), !editing());
  setHidden(byId("sky-play"), editing());
  byId("sky-undo").ariaDisabled = byId("sky-edit-undo").ariaDisabled = !game.canUndo;
  byId("sky-total").value = game.board.total ?? "";
  byId("sky-link").value = toLink(game.board);
  const prompt = editing() ? "Choose a cell, and type its hint." : "Find the stars. Stuck? Ask for a hint.";
  desk.say(note || prompt);
  draw();
}
