// What survives a reload. Storage may be full or forbidden; the page then works without it.

const VERSION = 1;

export function load(name) {
  try {
    const saved = JSON.parse(localStorage.getItem(`backtrail.${name}`));
    return saved?.version === VERSION ? saved.value : undefined;
  } catch {
    return undefined;
  }
}

export function save(name, value) {
  try {
    localStorage.setItem(`backtrail.${name}`, JSON.stringify({ version: VERSION, value }));
  } catch {
    // Nothing is lost until the page is closed.
  }
}
