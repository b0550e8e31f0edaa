// Starts Pyodide from the `files` that it is handed, and passes each text that comes on its port
// to the `handle` function of a Python `module`. It imports nothing, since the guest can fetch nothing.
//
// Python takes seconds to start, but only a fraction of that from a snapshot of its memory. So a
// worker that is handed no `snapshot` makes one, before it runs anything else. Pyodide marks these
// options as unstable: try them again when its version changes.

const IN_SNAPSHOT = [
  "ast, base64, dataclasses, decimal, difflib, encodings.cp437, importlib.metadata, json, logging",
  "pyodide._package_loader, random, shutil, tarfile, typing, zipfile",
].join();
const WASM_PAGE = 2 ** 16;
const FOLDER = "file:///"; // Pyodide wants an address for its files, but only our `fetch` sees it.

/** Past the limit, Python gets a MemoryError. Otherwise the browser might end the whole tab. */
function limitMemory(megabytes) {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * WASM_PAGE > megabytes * 2 ** 20) throw new RangeError("Out of memory");
    return grow.call(this, pages);
  };
}

async function start({ files, archives, module, megabytes }, port) {
  limitMemory(megabytes);
  const load = (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
  const realFetch = fetch;
  const headers = { "Content-Type": "application/wasm" };
  globalThis.fetch = async (address) => new Response(files[String(address).slice(FOLDER.length)], { headers });
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const memory = { _loadSnapshot: files.snapshot?.arrayBuffer(), _makeSnapshot: !files.snapshot };
  const pyodide = await loadPyodide({ indexURL: FOLDER, createPyodideModule, ...memory });
  globalThis.fetch = realFetch;
  pyodide.runPython(`import ${IN_SNAPSHOT}; random.seed()`);
  const snapshot = files.snapshot ? null : new Blob([pyodide.makeMemorySnapshot()]);

  const extractDir = pyodide.pyimport("site").getsitepackages()[0];
  const unpack = (bytes) => pyodide.unpackArchive(bytes, "zip", { extractDir });
  for (const name of archives) unpack(await files[name].arrayBuffer());
  let numpy = !archives.includes("numpy.zip") && (await files["numpy.zip"].arrayBuffer());
  pyodide.registerJsModule("page", { post: (text) => port.postMessage(text) });
  const python = pyodide.pyimport(module);
  const handle = (text) => {
    // The guest gets NumPy only if her code names it. The import is slow, and must not be on her clock.
    if (numpy && text.includes("numpy")) {
      unpack(numpy);
      numpy = null;
      pyodide.runPython("import numpy.random");
    }
    return python.handle(text);
  };
  return { handle, snapshot };
}

onmessage = async ({ data, ports: [port] }) => {
  const fail = (error) => {
    console.warn(error);
    port.postMessage({ failed: true });
  };
  try {
    const { handle, snapshot } = await start(data, port);
    port.onmessage = ({ data: text }) => {
      try {
        const reply = handle(text);
        if (reply) port.postMessage(reply);
      } catch (error) {
        fail(error);
      }
    };
    onunhandledrejection = ({ reason }) => reason?.pyodide_fatal_error && fail(reason);
    port.postMessage({ ready: true, snapshot });
  } catch (error) {
    fail(error);
  }
};
