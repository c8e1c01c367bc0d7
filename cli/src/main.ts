#!/usr/bin/env node
// The version is checked before any import, so that an old Node.js gives a clear message instead of
// a syntax error.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(`kafka-gatekeeper needs Node.js 24 or later, and this is ${process.version}.`);
  process.exit(2);
}

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
