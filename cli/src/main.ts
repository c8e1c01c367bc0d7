#!/usr/bin/env node
// Checked before anything else loads, so that an old Node.js gets this and not an import error.
if (Number.parseInt(process.versions.node) < 24) {
  console.error(`kafka-gatekeeper needs Node.js 24 or later, and this is ${process.version}.`);
  process.exit(2);
}

const { runProgram } = await import('./program.ts');
await runProgram(process.argv);
