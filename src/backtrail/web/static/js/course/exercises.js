// The three exercises in our words, with the teacher's sizes and names.
// Each has a `title`, its `task` as a paragraph and then a list, and the code to `start` from.
// In the task, `this` is code.

import { about } from "../backend.js";

const called = (name) => about.assignment.names?.[name] ?? name;
const stub = (heading, indent = "    ") => `${indent}def ${heading}:\n${indent}    ...\n`;
const classOf = (name, methods) =>
  `class ${called(name)}:\n${methods.map(([method, rest]) => stub(`${called(method)}(self${rest ? `, ${rest}` : ""})`)).join("\n")}`;

const EXERCISES = {
  tentaizu: ({ rows, columns, stars }) => ({
    title: "Tentaizu",
    task: [
      `A board of ${rows} × ${columns} cells hides ${stars} stars. Some cells show a hint: how many of the eight cells around it hold a star. A hint’s own cell holds none.`,
      `Write \`${called("solve")}(puzzle)\`. The puzzle is a list of rows, each a list of one-character strings: a digit, or \`"."\` for a blank.`,
      `Return the ${stars} stars as a list of \`(row, column)\` tuples, counted from 0. A star may lie where no hint touches it.`,
      "If there is no solution, return `[]`.",
      "Search by recursion.",
    ],
    start: `def ${called("solve")}(puzzle):\n    """Return the stars as a list of (row, column), or [] if there is no solution."""\n    return []\n`,
  }),
  queens: () => ({
    title: "N-Queens",
    task: [
      `Write the class \`${called("NQueens")}\`, for N queens with one in each column. Its \`state\` is a string with each queen’s row, counted from 1, such as \`"13432"\`. You need not solve the puzzle.`,
      "`__init__` keeps `N`, and sets the state. `__str__` describes the board.",
      `\`${called("set_state")}\` shows a menu, where the user types a state or asks for a random one. It takes only a valid state.`,
      `\`${called("generate_random_state")}\` returns a random valid state.`,
      `\`${called("_is_valid")}\` says whether a string is exactly N digits, each from 1 to N.`,
      `\`${called("count_attacking_pairs")}\` counts the pairs of queens that share a row or a diagonal, even with others between them.`,
    ],
    start: classOf("NQueens", [
      ["__init__", "N"], ["__str__"], ["set_state"], ["generate_random_state"], ["_is_valid", "state_str"], ["count_attacking_pairs"],
    ]),
  }),
  jigsaw: ({ rows, columns }) => ({
    title: "Jigsaw",
    task: [
      "Put a jigsaw together blindly: draw a piece at random, keep it if it touches one that is placed, and otherwise throw it back.",
      `A \`${called("PuzzlePiece")}\` has a list of \`${called("connected_pieces")}\`, and a \`${called("secret_id")}\` that is also its text. \`${called("connect_to")}\` adds each of two pieces to the other’s list.`,
      `A \`${called("Puzzle")}\` keeps ${rows} × ${columns} of them in \`${called("pieces")}\`. Each has its coordinates as its id, and is connected to those above, below, left and right.`,
      `\`${called("random_piece")}\` returns a random piece that is not in \`exclude\`.`,
      `\`${called("p_solve")}\` is recursive. It prints how many draws it took, and returns all the pieces in the order they joined. It may look at connections only, never at ids or the grid.`,
      `\`${called("p_solve_table")}\` solves, and shows that order from 1 in a Matplotlib \`table\`.`,
    ],
    start: [
      classOf("PuzzlePiece", [["__init__", called("secret_id")], ["connect_to", "other"], ["__str__"]]),
      classOf("Puzzle", [["__init__"], ["random_piece", "exclude"], ["p_solve"], ["p_solve_table"]]),
    ].join("\n\n"),
  }),
};

/** The exercises that this page sets, by name. Each may have its model `answer` too. */
export const exercises = Object.fromEntries(
  Object.entries(about.exercises).map(([name, set]) => [name, { ...set, ...EXERCISES[name](set) }]),
);
