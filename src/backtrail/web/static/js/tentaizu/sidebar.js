// Where Tentaizu puzzles come from and go to: new, blank, kept, pasted, shared, traced and printed.
// Each card has its own status line, so that playing on cancels none of its work.

import { button, byId, download, element, onClick, onSubmit, plural, setHidden, valuesOf } from "../dom.js";
import { same } from "../history.js";
import { watchRecursion } from "../recursion.js";
import { StatusLine } from "../status-line.js";
import { decided, drawBoard, fromLink, progressOf, titleOf, toLink, withoutMarks } from "./board.js";
import { games } from "./stage.js";

const CELLS_PER_STAR = 5;

const settings = byId("tentaizu-new");
const shareLine = new StatusLine(byId("tentaizu-share-status"));

/** The tab can `open` a game, `openBoard` one that came from outside, and `refresh` the stage. */
export function startSidebar(tab) {
  startNew(tab);
  startGameList(tab);
  startPaste(tab);
  startSharing();
  startTree();
  startBook();
}

export function showLink() {
  const { board } = games;
  const link = toLink(byId("tentaizu-link-marks").checked ? board : withoutMarks(board));
  if (link !== byId("tentaizu-link").value) shareLine.clear(); // What was copied is another link.
  byId("tentaizu-link").value = link;
}

function usualTotal() {
  const { rows = 0, columns = 0 } = valuesOf(settings);
  return Math.max(Math.round((rows * columns) / CELLS_PER_STAR), rows * columns > 1 ? 1 : 0);
}

/** The puzzle that the form describes, with the very total that it shows. */
function wanted() {
  const { secret, total = usualTotal(), ...values } = valuesOf(settings);
  return { ...values, total: secret ? null : total };
}

function startNew({ open }) {
  const statusLine = new StatusLine(byId("tentaizu-new-status"));
  const { secret, total } = settings.elements;
  const showTotal = () => {
    total.disabled = secret.checked;
    total.placeholder = secret.checked ? "any" : usualTotal();
  };
  settings.addEventListener("input", showTotal);
  showTotal();

  onSubmit(settings, async () => {
    statusLine.clear();
    const before = games.board;
    const board = await statusLine.ask("tentaizu/generate", wanted());
    if (!board) return;
    const game = games.add(board, `A new ${board.grade} puzzle`);
    const play = () => {
      statusLine.clear();
      open(game, `A new ${board.grade} puzzle, with exactly one solution.`);
    };
    if (same(before, games.board)) return play();
    // She has played on, and her next click must not land on another board.
    statusLine.say("The new puzzle is ready.", { tone: "good", offers: { "Play it": play } });
  });
  onClick("tentaizu-blank", () => {
    if (!settings.reportValidity()) return;
    const { rows, columns, total } = wanted();
    open(games.add({ rows: Array(rows).fill(".".repeat(columns)), total }, "Typed in", "edit"));
  });
}

function startPaste({ openBoard }) {
  const statusLine = new StatusLine(byId("tentaizu-paste-status"));
  const choice = byId("tentaizu-choice").querySelector("select");
  let readings = [];

  function openChosen() {
    const { board, error, notes } = readings[choice.selectedIndex];
    if (error) return statusLine.announce(error, { tone: "bad" });
    statusLine.clear();
    const several = `The text holds ${plural(readings.length, "board")}: choose one under “Load”.`;
    const note = (readings.length > 1 ? [...notes, several] : notes).join(" ");
    openBoard(board, "Pasted", note);
  }

  choice.addEventListener("change", openChosen);
  onSubmit(byId("tentaizu-paste"), async (fields) => {
    const board = fromLink(fields.text);
    const answer = board ? { readings: [{ board, notes: [] }] } : await statusLine.ask("tentaizu/parse", fields);
    if (!answer) return;
    readings = answer.readings;
    const names = readings.map(({ error }, index) => `${index + 1}${error ? " (unreadable)" : ""}`);
    choice.replaceChildren(...names.map((name) => new Option(name)));
    choice.selectedIndex = readings.findIndex(({ board }) => board);
    byId("tentaizu-choice").hidden = readings.length < 2;
    openChosen();
  });
}

function startSharing() {
  byId("tentaizu-link-marks").addEventListener("change", showLink);
  onClick("tentaizu-copy", async () => {
    byId("tentaizu-link").select();
    try {
      await navigator.clipboard.writeText(byId("tentaizu-link").value);
      shareLine.announce("The link is copied.", { tone: "good" });
    } catch {
      shareLine.announce("The link is selected, ready for you to copy.");
    }
  });
}

function startTree() {
  const statusLine = new StatusLine(byId("tentaizu-tree-status"));
  onClick("tentaizu-tree", async () => {
    statusLine.clear();
    const puzzle = withoutMarks(games.board);
    const search = await statusLine.ask("tentaizu/search", puzzle);
    if (search) watchSearch(puzzle, search);
  });
  onClick("tentaizu-tree-file", async () => {
    statusLine.clear();
    const svg = await statusLine.ask("tentaizu/tree", withoutMarks(games.board));
    if (svg) download(svg, "tentaizu-tree.svg");
  });
}

/** Each guess is a node. Each frame is a move, made on the board that the frame `before` it left. */
function watchSearch(puzzle, { steps, status, ending }) {
  const nodes = [{ depth: 0, label: "The board as given", outcome: "dead end", first: 0 }];
  const frames = [{ node: 0, text: "The board as given.", stars: [], empty: [] }];
  const path = [frames[0]]; // The last frame under each of the guesses that stand.
  for (const step of steps) {
    const isGuess = step.kind === "guess";
    if (isGuess) {
      path.length = step.depth;
      nodes.push({ depth: step.depth, label: step.text, outcome: "dead end", first: frames.length });
    }
    const before = isGuess ? path.at(-1) : path.pop();
    path.push({ ...step, before, node: nodes.length - 1 });
    frames.push(path.at(-1));
  }
  if (status === "solved") for (const { node } of path) nodes[node].outcome = "success";

  function draw(grid, frame) {
    let board = puzzle;
    for (let each = frame; each; each = each.before) board = decided(board, each);
    const pointed = frame.kind === "backtrack" ? "wrong" : "lit";
    drawBoard(grid, board, { fresh: [...frame.stars, ...frame.empty], [pointed]: frame.because });
    return frame.text;
  }
  const tone = status === "solved" ? "good" : "bad";
  watchRecursion({ title: "The solver’s recursion", nodes, frames, draw, ending, tone, start: steps.length });
}

function startBook() {
  const statusLine = new StatusLine(byId("tentaizu-book-status"));
  const form = byId("tentaizu-book");
  onSubmit(form, async (fields) => {
    if (!settings.reportValidity()) return;
    statusLine.clear();
    const grades = new FormData(form).getAll("grades");
    const book = await statusLine.ask("tentaizu/book", { ...wanted(), ...fields, grades });
    if (!book) return;
    download(book, "tentaizu.pdf");
    statusLine.say(`Your book of ${plural(fields.count, "puzzle")} is ready.`, { tone: "good" });
  });
}

const when = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "numeric", minute: "numeric" });

function startGameList({ open, refresh }) {
  const statusLine = new StatusLine(byId("tentaizu-games-status"));

  function choose(game) {
    statusLine.clear();
    open(game);
  }

  function remove(game) {
    const wasOpen = game.id === games.game.id;
    games.remove(game);
    if (wasOpen) refresh();
    statusLine.announce(`Removed ${titleOf(game.history.now)}.`, { offers: { "Bring it back": () => choose(game) } });
  }

  function item(game) {
    const { id, origin, used, removed, solved, history: { now } } = game;
    const progress = same(solved, now) ? "✓ Solved" : progressOf(now);
    const chooser = button(titleOf(now), () => choose(game), { "aria-current": id === games.game.id, "data-once": "" });
    chooser.append(element("small", {}, `${progress} · ${origin} · ${when.format(Number(used) || 0)}`));
    const remover = button("×", () => remove(game), { class: "icon", "aria-label": `Remove ${titleOf(now)}`, "data-once": "" });
    return element("li", {}, chooser, removed ? "" : remover);
  }

  function fill(list, some) {
    setHidden(list, true); // Hands on the focus, if a button that is about to go has it.
    list.replaceChildren(...some.map(item));
    list.hidden = false;
  }

  function show() {
    const { all, removed } = games;
    fill(byId("tentaizu-games"), all);
    fill(byId("tentaizu-removed"), removed);
    byId("tentaizu-removed").parentElement.hidden = removed.length === 0;
  }

  games.addEventListener("change", show);
  addEventListener("storage", show);
  show();
}
