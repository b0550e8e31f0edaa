// A puzzle as a link: #tentaizu/v1/ROW-ROW-…/TOTAL. Letters stand for the blank and the hole,
// since mail and chat programs turn dots into ellipses and cut a link at a question mark.

import { isBoard, withoutMarks } from "./game.js";

export function toLink(board) {
  const rows = withoutMarks(board).rows.join("-").replaceAll(".", "b").replaceAll("?", "h");
  return `${location.origin}${location.pathname}#tentaizu/v1/${rows}/${board.total ?? "any"}`;
}

/** The board in the parts of a link that follow `#tentaizu/`, or null. */
export function fromLink([version, rows = "", total = ""]) {
  if (version !== "v1" || !/^(any|\d{1,10})$/.test(total)) return null;
  const board = {
    rows: rows.replaceAll("b", ".").replaceAll("h", "?").split("-"),
    total: total === "any" ? null : Number(total),
  };
  return isBoard(board) ? board : null;
}
