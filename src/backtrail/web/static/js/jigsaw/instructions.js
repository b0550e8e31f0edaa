// What to do with one cardboard piece, in words.

import { plural } from "../dom.js";

const UNNOTICED_DEGREES = 3;
const DIRECTIONS = { "1,0": "below", "-1,0": "above", "0,1": "right of", "0,-1": "left of" };

const sentences = (...parts) => parts.flat().filter(Boolean).join(" ");

function turn(angle) {
  const degrees = ((Math.round(angle) % 360) + 360) % 360;
  if (Math.min(degrees, 360 - degrees) < UNNOTICED_DEGREES) return "It lies the right way up.";
  return degrees <= 180 ? `Turn it ${degrees}° clockwise.` : `Turn it ${360 - degrees}° anticlockwise.`;
}

function gapsFor({ number }, { gaps }) {
  return gaps.flatMap(({ file, pieces }, index) =>
    pieces[0].number === number ? `It is the best fit for gap ${index + 1}, in ${file}. ${turn(pieces[0].angle)}` : []);
}

export function assemblyStep(piece, answer) {
  const { cell, angle, face_down, joins, order, doubtful } = piece;
  if (!cell) return sentences(gapsFor(piece, answer)) || "It fits nowhere, and was set aside.";
  const neighbour = answer.pieces[joins - 1];
  const beside = neighbour ? `, ${DIRECTIONS[cell.map((at, axis) => at - neighbour.cell[axis])]} piece ${joins}` : "";
  const left = answer.pieces.filter(({ cell }) => !cell).length;
  const end = left ? `That is all: ${plural(left, "piece")} could not be placed.` : "That was the last piece: it is done.";
  return sentences(
    !neighbour && (order === 1 ? "Start with this piece." : "Start a new part with this piece."),
    face_down && "Flip it over, from left to right.",
    turn(angle),
    `It goes in row ${cell[0] + 1}, column ${cell[1] + 1}${beside}.`,
    doubtful && "This fit is doubtful.",
    gapsFor(piece, answer),
    order === answer.pieces.length - left && end,
  );
}

export function lidStep(piece, answer) {
  const { spot, places, number } = piece;
  const unsure = places.length ? `Its place is not sure: the lid shows the likeliest ${places.length}.` : "It was not found on the lid.";
  return sentences(
    spot ? `It goes where the lid is marked. ${turn(places[0].angle)}` : unsure,
    gapsFor(piece, answer),
    number === answer.pieces.length && "That was the last piece.",
  );
}
