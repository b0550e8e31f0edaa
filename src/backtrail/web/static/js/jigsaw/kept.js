// What is too large for localStorage, such as photos, kept over a reload in IndexedDB.
// Storage may be full or forbidden; the page then works without it.

const done = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function attempt(use) {
  try {
    const opening = indexedDB.open("backtrail", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
    const database = await done(opening);
    const request = use(database.transaction("kept", "readwrite").objectStore("kept"));
    database.close(); // It waits for the request.
    return await done(request);
  } catch {
    return undefined;
  }
}

export const kept = {
  load: (name) => attempt((store) => store.get(name)),
  save: (name, value) => attempt((store) => store.put(value, name)),
  remove: (name) => attempt((store) => store.delete(name)),
};
