// The Course tab: a student writes her answer to an exercise, has it checked, and watches it run.

import { about, learnAgain, python } from "../backend.js";
import { bringIntoView, button, byId, download, element, onClick, plural } from "../dom.js";
import { watchRecursion } from "../recursion.js";
import { StatusLine } from "../status-line.js";
import { everyTab, thisTab } from "../store.js";
import { Editor, loadCodeMirror } from "./editor.js";
import { exercises } from "./exercises.js";

const MAX_FILE_MEGABYTES = 30;
const MAX_EARLIER_VERSIONS = 10;
const SIGNS = { pass: ["✓", "passed"], fail: ["✗", "failed"], skip: ["–", "not checked"] };
const PIECES = { "*": ["star", "star"], Q: ["queen", "queen"], x: ["empty", "x"], ".": ["", "blank"] };

const statusLine = new StatusLine(byId("course-status"), { cancel: "Stop", cancelled: "Stopped." });
const editor = new Editor(byId("course-code"), "Your code", edited);
const listing = new Editor(byId("recursion-code"), "Your code, with the current line marked");
const answerListing = new Editor(byId("answer-code"), "The model answer");
const unsaved = new Map(); // What the browser would not store lasts until the page is closed.
const reviews = new Map(); // The last review of each exercise, with the code that it was of.
let exercise = null;

// Her work is { code, earlier }: the code, and the versions that a file or a fresh start replaced.
// Sites in different folders of one host share their storage, and may set different assignments.
const keyOf = (name) => `course-code.${new URL(".", location).pathname}${name}`;
const work = () => unsaved.get(exercise) ?? everyTab.load(keyOf(exercise)) ?? { code: exercises[exercise].start, earlier: [] };

function save(changes) {
  const next = { ...work(), ...changes };
  if (everyTab.save(keyOf(exercise), next)) unsaved.delete(exercise);
  else unsaved.set(exercise, next);
  byId("course-unsaved").hidden = unsaved.size === 0;
}

function edited() {
  save({ code: editor.text });
  showAge();
}

function showCode() {
  const { code, earlier } = work();
  if (editor.text !== code) editor.text = code;
  byId("course-earlier").hidden = earlier.length === 0;
  showAge();
}

function replaceCode(code) {
  const { code: last, earlier } = work();
  const others = [...new Set([last, ...earlier])].filter((each) => each !== code && each !== exercises[exercise].start);
  save({ code, earlier: others.slice(0, MAX_EARLIER_VERSIONS) });
  showCode();
}

/** The versions go round, so that pressing on comes back to the newest. */
function showEarlierCode() {
  const { code, earlier: [previous, ...older] } = work();
  save({ code: previous, earlier: [...older, code] });
  showCode();
}

function choose(name) {
  exercise = name in exercises ? name : Object.keys(exercises)[0];
  const { title, task: [opening, ...points], answer } = exercises[exercise];
  const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  for (const store of [thisTab, everyTab]) store.save("course", exercise);
  byId("course-exercise").elements.namedItem("exercise").value = exercise;
  byId("course-task-title").textContent = `${title}: what is asked`;
  byId("course-task").replaceChildren(
    element("p", {}, ...withCode(opening)),
    element("ul", {}, ...points.map((point) => element("li", {}, ...withCode(point)))),
  );
  byId("course-answer").hidden = !answer;
  statusLine.abandon();
  statusLine.clear();
  editor.text = work().code;
  showCode();
  showReview();
}

/** Ask a route about her exercise. Under a server, Python for the browser may have to be fetched first. */
function ask(route, fields, retry, options) {
  statusLine.clear();
  if (hasPython()) return statusLine.ask(route, { exercise, assignment: about.assignment, ...fields }, options);
  const fetchIt = async () => {
    statusLine.clear();
    if (!(await statusLine.ask("runtime", {}, { unpack: learnAgain }))) return;
    startPython();
    retry();
  };
  const text = "Your code is run here in the browser. That needs Python for the browser: 15 MB, fetched once with npm and pip.";
  statusLine.announce(text, { offers: { "Fetch it": fetchIt } });
  return null;
}

const hasPython = () => Object.keys(about.sizes).length > 0;

function startPython() {
  loadCodeMirror();
  python.start().catch(() => {}); // Each request tries again, and reports a failure.
  python.prepareGuest();
}

async function check() {
  const code = editor.text;
  const review = { code, checks: [] };
  // A slow solver's review may take a minute, so each finding is shown as it is made.
  const add = (finding) => {
    review.checks.push(finding);
    reviews.set(exercise, review);
    byId("course-task").parentElement.open = false; // It makes way for the results.
    showReview(review.checks.length - 1);
  };
  const whole = await ask("course/check", { code }, check, { listen: ({ finding }) => finding && add(finding) });
  if (!whole) return;
  whole.checks.slice(review.checks.length).forEach(add);
  Object.assign(review, whole);
  showReview(review.checks.length);
  const passed = review.checks.filter(({ status }) => status === "pass").length;
  const points = review.max_score === review.checks.length ? "" : ` That is ${review.score} of ${review.max_score} points.`;
  const isRight = passed === review.checks.length;
  statusLine.say(`${passed} of ${plural(review.checks.length, "check")} passed.${points}`, { tone: isRight ? "good" : "bad" });
  bringIntoView(byId("course-checks").querySelector("[data-status=fail]") ?? byId("course-status"));
}

/** The first `kept` findings are on show already, and stay as she has folded them. */
function showReview(kept = 0) {
  const { checks = [], notes = [] } = reviews.get(exercise) ?? {};
  const failures = checks.filter(({ status }) => status === "fail");
  if (!kept) byId("course-checks").replaceChildren();
  byId("course-checks").append(...checks.slice(kept).map((check) => findingItem(check, check === failures[0])));
  byId("course-notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  byId("course-results").hidden = checks.length === 0;
  const lines = isCurrent() ? failures.map(({ line }) => line).filter(Boolean) : [];
  editor.mark(lines, "failing-line");
  if (lines.length && checks.findIndex(({ line }) => line === lines[0]) >= kept) editor.reveal(lines[0]);
  showAge();
}

const isCurrent = () => reviews.get(exercise)?.code === editor.text;
const showAge = () => (byId("course-stale").hidden = isCurrent());

function findingItem({ name, status, text, line, case: failing }, isOpen) {
  const [sign, word] = SIGNS[status];
  const title = [element("span", { class: "sign", role: "img", "aria-label": word }, sign), name];
  if (!text) return element("li", { "data-status": status }, element("div", {}, ...title));
  const buttons = [
    failing?.can_trace && button("Watch it run", () => watch(failing), { class: "primary" }),
    line && button(`Go to line ${line}`, () => editor.goTo(line)),
  ];
  const details = element("details", {},
    element("summary", {}, ...title),
    element("p", {}, text),
    element("div", { class: "pictures" }, ...(failing?.pictures ?? []).map(pictureTable)),
    element("div", { class: "buttons" }, ...buttons.filter(Boolean)));
  details.open = isOpen;
  return element("li", { "data-status": status }, details);
}

/** A cell of any exercise's board, as a Grid takes it. */
function describe(text, accent) {
  const [kind, label] = PIECES[text] ?? ["hint", text];
  return { text: kind === "hint" ? text : "", label, classes: [kind, accent] };
}

function pictureTable({ title, rows, marked }) {
  const cell = (symbol, row, column) => {
    const isMarked = marked.some(([r, c]) => r === row && c === column);
    const { text, label, classes } = describe(symbol, isMarked && "wrong");
    return element("td", { class: ["cell", ...classes.filter(Boolean)].join(" "), "aria-label": isMarked ? `${label}, look here` : label }, text);
  };
  const lines = rows.map((symbols, row) => element("tr", {}, ...[...symbols].map((symbol, column) => cell(symbol, row, column))));
  const table = element("table", {}, element("caption", {}, title), ...lines);
  table.style.setProperty("--columns", rows[0]?.length);
  return table;
}

/** Trace her code on a failing case, or else on the exercise's own example. */
async function watch(failing) {
  const code = editor.text;
  const trace = await ask("course/trace", { code, case: failing }, () => watch(failing));
  if (!trace) return;
  const { calls, steps, boards, title, ending, notes, status } = trace;
  if (steps.length === 0) return statusLine.announce(ending, { tone: "bad" });
  const top = calls[0]?.depth;
  const nodes = calls.map(({ depth, function: name, arguments: given, result, fate }) =>
    ({ depth: depth - top, label: `${name}(${given})`, note: result, outcome: fate }));
  const frames = steps.map((step, index) => ({ ...step, node: step.call, before: boards[steps[index - 1]?.board] }));
  frames.forEach(({ node }, index) => nodes[node] && (nodes[node].first ??= index));

  function draw(grid, { line, node, board: index, before }) {
    const board = boards[index];
    listing.mark([line], "current-line");
    listing.reveal(line);
    byId("recursion-board").hidden = !board;
    byId("recursion-caption").textContent = board?.name ?? "Your code has no board here.";
    const width = board && Math.max(...board.rows.map((row) => row.length));
    if (board) {
      grid.draw(board.rows.length, width, (row, column) => {
        const text = board.rows[row][column] ?? "";
        return describe(text, before?.name === board.name && before.rows[row]?.[column] !== text && "fresh");
      }, 0); // As her code counts.
    }
    return `Line ${line}${nodes[node] ? `, in ${nodes[node].label}` : ""}`;
  }
  listing.text = code;
  const tone = status === "returned" ? "plain" : "bad";
  watchRecursion({ title, nodes, frames, draw, ending: [ending, ...notes].join(" "), tone, withCode: true });
}

async function takeFiles(files) {
  const code = files.filter(({ name }) => /\.(py|ipynb|txt)$/i.test(name));
  const [file] = code;
  if (code.length !== 1) return statusLine.announce("Give one .py file or one notebook.", { tone: "bad" });
  if (file.size > MAX_FILE_MEGABYTES * 2 ** 20) {
    return statusLine.announce(`${file.name} is over the page's limit of ${MAX_FILE_MEGABYTES} MB.`, { tone: "bad" });
  }
  const data = await base64Of(file);
  const opened = await ask("course/open", { name: file.name, data }, () => takeFiles(files));
  if (!opened) return;
  if (opened.exercises.length && !opened.exercises.includes(exercise)) choose(opened.exercises[0]);
  replaceCode(opened.code);
  statusLine.announce(`Opened ${file.name}.${work().earlier.length ? " What was here is under “Earlier code”." : ""}`);
}

function base64Of(file) {
  const reader = new FileReader();
  reader.readAsDataURL(file);
  return new Promise((resolve) => (reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "")));
}

export function startCourse() {
  const [choice, input] = [byId("course-exercise"), byId("course-file")];
  choice.append(...Object.entries(exercises).map(([value, { title }]) =>
    element("label", {}, element("input", { type: "radio", name: "exercise", value, checked: "" }), title)));
  choice.addEventListener("change", ({ target }) => choose(target.value));
  input.addEventListener("change", () => {
    if (input.files.length) takeFiles([...input.files]);
    input.value = ""; // So that choosing the same file again is a change too.
  });
  byId("course-code").addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "Enter" && check());
  onClick("course-check", check);
  onClick("course-watch", () => watch(null));
  onClick("course-open", () => input.click());
  onClick("course-save", () => download(new Blob([editor.text], { type: "text/x-python" }), `${exercise}.py`));
  onClick("course-afresh", () => replaceCode(exercises[exercise].start));
  onClick("course-earlier", showEarlierCode);
  onClick("course-answer", () => {
    answerListing.text = exercises[exercise].answer;
    byId("answer").showModal();
  });
  addEventListener("storage", showCode); // She may be editing in another browser tab too.
  choose(thisTab.load("course") ?? everyTab.load("course"));
  if (hasPython()) startPython();
  return { takeFiles };
}
