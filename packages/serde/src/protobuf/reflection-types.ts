/** The types with which Protobuf describes itself. They are large, so they load only if imported. */
import type { FileDeclaration } from './declarations.ts';
import { loadProtobufjs, loadReflectionFiles } from './load-protobufjs.cjs';
import { declarationsIn } from './proto-text.ts';

const PACKAGE = 'google.protobuf';
const REFLECTION_IMPORT = /^google\/protobuf\/(?:api|descriptor|type)\.proto$/;

let files: readonly FileDeclaration[] | undefined;

export function reflectionFilesFor(imports: readonly string[]): readonly FileDeclaration[] {
  if (!imports.some((name) => REFLECTION_IMPORT.test(name))) return [];
  files ??= loadReflectionFiles().map(({ json, syntax }) => {
    const namespace = new (loadProtobufjs().Root)().addJSON(json.nested!).define(PACKAGE);
    return { package: PACKAGE, imports: [], ...declarationsIn(namespace, syntax) };
  });
  return files;
}
