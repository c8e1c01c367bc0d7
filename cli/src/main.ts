#!/usr/bin/env node
// The version is checked before any import, so an old Node.js prints this and not a syntax error.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(`kafka-gatekeeper needs Node.js 24 or later, and this is ${process.version}.`);
  process.exit(2);
}

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
