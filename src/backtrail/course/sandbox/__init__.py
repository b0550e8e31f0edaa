"""Run a student's code as a guest, which is given inputs and gives back observations.

guest      all that runs beside her code: the standard library only, and no expected answer
host       the host's side of the protocol, which trusts nothing that the guest sends
wasm       the sandbox: the guest in CPython for WebAssembly, under Wasmtime
wasi       what that Python has in place of an operating system
process    no sandbox: the guest in a plain process, with the user's rights
local      the choice between those two

The page has a third host, a Web Worker.
"""
