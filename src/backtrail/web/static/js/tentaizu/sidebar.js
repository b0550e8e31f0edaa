// Where Tentaizu puzzles come from and go to: new, blank, pasted, shared and printed.

import { byId, download, onSubmit, plural, valuesOf } from "../dom.js";

/** `play(board, note, judge)` and `edit(board)` put a board on the table. */
export function startSidebar({ desk, play, edit }) {
  const settings = byId("sky-new");
  const choice = byId("sky-choice").querySelector("select");
  let pasted = [];

  function wanted() {
    const { secret, ...values } = valuesOf(settings);
    return secret ? { ...values, total: null } : values;
  }

  async function newPuzzle() {
    const board = await desk.ask("tentaizu/generate", wanted());
    if (board) play(board, `A new ${board.grade} puzzle, with exactly one solution.`, false);
  }

  function openPasted() {
    const { board, error, notes } = pasted[Math.max(choice.selectedIndex, 0)];
    if (error) return desk.say(error, { tone: "bad" });
    const several = pasted.length > 1 ? [`The text holds ${plural(pasted.length, "board")}: choose one under “Load”.`] : [];
    play(board, [...notes, ...several].join(" "));
  }

  onSubmit(settings, newPuzzle);
  settings.elements.secret.addEventListener("change", ({ target }) => (settings.elements.total.disabled = target.checked));

  byId("sky-blank").addEventListener("click", () => {
    if (!settings.reportValidity()) return;
    const { rows, columns, total = null } = wanted();
    edit({ rows: Array(rows).fill(".".repeat(columns)), total });
  });

  onSubmit(byId("sky-paste"), async (fields) => {
    const answer = await desk.ask("tentaizu/parse", fields);
    if (!answer) return;
    pasted = answer.readings;
    choice.replaceChildren(...pasted.map(({ error }, index) => new Option(`${index + 1}${error ? " (unreadable)" : ""}`)));
    choice.selectedIndex = Math.max(pasted.findIndex(({ board }) => board), 0);
    byId("sky-choice").hidden = pasted.length < 2;
    openPasted();
  });
  choice.addEventListener("change", openPasted);

  byId("sky-copy").addEventListener("click", async () => {
    byId("sky-link").select();
    try {
      await navigator.clipboard.writeText(byId("sky-link").value);
      desk.say("The link is copied.", { tone: "good" });
    } catch {
      desk.say("The link is selected: copy it with Ctrl-C.");
    }
  });

  onSubmit(byId("sky-book"), async (fields) => {
    if (!settings.reportValidity()) return;
    const book = await desk.ask("tentaizu/book", { ...wanted(), ...fields });
    if (!book) return;
    download(book, "tentaizu.pdf");
    desk.say(`Your book of ${plural(fields.count, "puzzle")} is ready.`, { tone: "good" });
  });
}
