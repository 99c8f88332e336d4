// Runs a program that was built for wasm32-unknown-unknown. It needs no imports, and a panic is a trap.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(`main returned ${process.exitCode}`);
