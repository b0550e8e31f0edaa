// The frame of the page: tabs, the address, dropped files and the theme.

import { about, startBackEnd } from "./backend.js";
import { startCourse } from "./course/tab.js";
import { byId, onClick, setHidden, showParts } from "./dom.js";
import { startJigsaw } from "./jigsaw/tab.js";
import { startQueens } from "./queens/tab.js";
import { everyTab } from "./store.js";
import { startTentaizu } from "./tentaizu/tab.js";

const starters = new Map(Object.entries({ course: startCourse, tentaizu: startTentaizu, queens: startQueens, jigsaw: startJigsaw }));
const names = [...starters.keys()];
const started = new Map();
const LITTER = /^(\..*|__MACOSX|Thumbs\.db|desktop\.ini)$/i; // What systems leave in a folder.
let current = null;

/** Show the tab that the address names. What follows the name is a shared puzzle. */
function followAddress() {
  const address = location.hash;
  const [, wanted, link] = address.match(/^#([a-z]+)(\/\w)?/) ?? [];
  current = starters.has(wanted) ? wanted : names[0];
  for (const name of names) {
    setHidden(byId(name + "-panel"), name !== current, byId(current + "-tab"));
    byId(name + "-tab").ariaSelected = name === current;
    byId(name + "-tab").tabIndex = name === current ? 0 : -1;
  }
  showParts(byId("instructions"), current);
  if (!started.has(current)) started.set(current, starters.get(current)());
  if (link) {
    // Left in the address, the link would turn away from a later game at each reload.
    history.replaceState(null, "", `#${current}`);
    started.get(current)?.openLink?.(address);
  }
}

names.forEach((name, index) => {
  const tab = byId(name + "-tab");
  tab.addEventListener("click", () => {
    location.hash = name;
    followAddress(); // At once, or a quick next click would land on the tab that she has left.
  });
  tab.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = byId(names.at((index + step) % names.length) + "-tab");
    next.focus();
    next.click();
  });
});

onClick("how-to-play", () => byId("instructions").showModal());

// The second half of a double click must not act again, nor land on what the first half brought up.
let onlyOnce = false;
addEventListener("click", (event) => {
  if (event.detail === 1) onlyOnce = Boolean(event.target.closest("[data-once]"));
  if (event.detail < 2 || !onlyOnce) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

/** The files in a drop, with those in any folder that was dropped. */
async function droppedFiles({ items }) {
  // A drop can be read only until its event is over, so nothing is awaited before this.
  const dropped = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const lists = await Promise.all(dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [file])));
  return lists.flat();
}

async function filesIn(entry) {
  if (LITTER.test(entry.name)) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, entries] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(entries.map(filesIn))).flat();
    entries.push(...batch);
  }
}

// The whole window takes dropped files, since a near miss would make the browser leave the page.
const isForUs = (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file";
addEventListener("dragover", (event) => {
  if (!isForUs(event)) return;
  event.preventDefault();
  document.body.classList.toggle("over", Boolean(started.get(current)?.takeFiles));
});
addEventListener("dragleave", () => document.body.classList.remove("over"));
addEventListener("drop", async (event) => {
  document.body.classList.remove("over");
  if (!isForUs(event)) return;
  event.preventDefault();
  const files = await droppedFiles(event.dataTransfer);
  if (files.length) started.get(current)?.takeFiles?.(files);
}, { capture: true });

const systemDark = matchMedia("(prefers-color-scheme: dark)");
let theme = everyTab.load("theme");

function applyTheme() {
  const dark = theme ? theme === "dark" : systemDark.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").ariaPressed = dark;
}

byId("theme").addEventListener("click", () => {
  theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  everyTab.save("theme", theme);
  applyTheme();
});
systemDark.addEventListener("change", applyTheme);
addEventListener("hashchange", followAddress);
document.documentElement.dataset.backEnd = about.has_server ? "server" : "site";
applyTheme();
followAddress();
startBackEnd();
