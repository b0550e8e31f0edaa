// Turns an explanation into the frames of a replay: { board, accents, heading, text, list, tone }.

import { decided, written } from "./game.js";

const OPENING =
  "Each step is the easiest there is. Its hints are circled. Your own marks are kept for when you come back.";

export function framesOf(puzzle, explanation) {
  const { steps, status, ending, clash, differences } = explanation;
  const frames = [];
  let board = puzzle;
  if (steps.length) frames.push({ board, heading: "The explanation", text: OPENING });
  steps.forEach((step, index) => {
    const heading = `Step ${index + 1} of ${steps.length}: ${step.title}`;
    frames.push(...chainFrames(board, step.links, heading));
    board = decided(board, step);
    const accents = { lit: step.because, fresh: [...step.stars, ...step.empty] };
    frames.push({ board, accents, heading, text: step.text, list: step.cases.map(({ text }) => text) });
  });
  if (status === "multiple") {
    [explanation.stars, explanation.other].forEach((stars, index) => {
      const heading = index ? "Another solution" : "One solution";
      const accents = { differs: differences };
      frames.push({ board: written(board, stars, "*"), accents, heading, text: ending });
    });
  } else {
    frames.push({ board, accents: { wrong: clash?.hints }, text: ending, tone: clash ? "bad" : "good" });
  }
  return frames;
}

/** A "suppose…" chain link by link, with what it supposes drawn faintly. */
function* chainFrames(board, links, heading) {
  let supposed = [];
  for (const [index, link] of links.entries()) {
    board = decided(board, link);
    supposed = [...supposed, ...link.stars, ...link.empty];
    const accents = { supposed, [index === links.length - 1 ? "wrong" : "lit"]: link.because };
    yield { board, accents, heading, text: link.text };
  }
}
