/**
 * Finds the files that a schema's file refers to. Nothing is fetched. A file that is not found is
 * left out, since the parser may have it built in, and otherwise says what is missing.
 */
import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join, posix, resolve } from 'node:path';
import type { SchemaFormat, SchemaText } from '@kafka-gatekeeper/serde';
import { isObject, jsonOf, readText } from './schema-file.ts';

/** A file, and the name by which a schema refers to it. */
interface Reference {
  readonly name: string;
  readonly file: string;
}

type Finder = (text: string, from: Reference) => Reference[];

const MAX_FILES = 1000;
const PROTO_IMPORT = /(?:^|;)\s*import\s+(?:public\s+|weak\s+)?["']([^"'\n]+)["']/gm;
/** Many `$id`s have no extension, so a file in the same directory needs none. */
const JSON_SCHEMA_PATH = /\.(json|jsonschema|schema)$|^(\.\/)?[\w-]+$/i;
const PROTO_COMMENT = /("[^"\n]*"|'[^'\n]*')|\/\/.*|\/\*[^]*?(?:\*\/|$)/g;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A schema may come from anyone, so it must not lead `import` to a file of another kind. */
function isSchemaPath(path: string, extension: RegExp): boolean {
  const isHidden = path.split(/[/\\]/).some((step) => /^\.(?!\.?$)/.test(step));
  return extension.test(path) && !isHidden;
}

function* directoriesAbove(file: string): Generator<string> {
  for (let path = resolve(file); dirname(path) !== path; path = dirname(path)) yield dirname(path);
}

/** An import's path starts at the root of its project, which is some directory above the file. */
function protobufImports(text: string, from: Reference): Reference[] {
  const imports = [...text.replace(PROTO_COMMENT, '$1').matchAll(PROTO_IMPORT)];
  return imports.flatMap(([, name]) => {
    if (!isSchemaPath(name!, /\.proto$/i)) return [];
    const candidates = [...directoriesAbove(from.file)].map((root) => join(root, name!));
    // A file of the project's own may share its last name with one that is built in.
    if (!/^(google|confluent)\//.test(name!))
      candidates.push(join(dirname(from.file), basename(name!)));
    const file = candidates.find(isFile);
    return file === undefined ? [] : [{ name: name!, file }];
  });
}

function jsonSchemaRefs(text: string, from: Reference): Reference[] {
  const refs = [...text.matchAll(/"\$(?:ref|dynamicRef)"\s*:\s*("(?:[^"\\]|\\.)*")/g)];
  return refs.flatMap(([, quoted]) => {
    const [address = ''] = String(jsonOf(quoted!)).split('#');
    // For a URL, the file of that last name beside this one is taken.
    const isUrl = URL.canParse(address) || address.startsWith('/');
    const path = isUrl ? posix.basename(address) : address;
    const file = join(dirname(from.file), path);
    if (!isSchemaPath(path, JSON_SCHEMA_PATH) || !isFile(file)) return [];
    if (isUrl) return [{ name: address, file }];
    const name =
      URL.parse(address, from.name)?.href ?? posix.join(posix.dirname(from.name), address);
    return [{ name, file }];
  });
}

function fullName(name: string, namespace: string): string {
  return name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;
}

/** The full names of the types that an Avro schema defines, and of those that it uses. */
function avroNames(text: string): { defined: Set<string>; used: Set<string> } {
  const names = { defined: new Set<string>(), used: new Set<string>() };
  const queue: [type: unknown, namespace: string][] = [[jsonOf(text), '']];
  for (const [type, outer] of queue) {
    if (typeof type === 'string') names.used.add(fullName(type, outer)).add(type);
    if (Array.isArray(type)) for (const branch of type) queue.push([branch, outer]);
    if (!isObject(type)) continue;
    let namespace = outer;
    if (typeof type.name === 'string') {
      const name = fullName(type.name, typeof type.namespace === 'string' ? type.namespace : outer);
      names.defined.add(name);
      namespace = name.split('.').slice(0, -1).join('.');
    }
    const fields = Array.isArray(type.fields) ? type.fields.filter(isObject) : [];
    queue.push([
      [type.type, type.items, type.values, fields.map((field) => field.type)],
      namespace,
    ]);
  }
  return names;
}

/** Avro names no files, so a type is looked for in the schemas of the same directory. */
async function avroFinder(mainFile: string): Promise<Finder> {
  const files = new Map<string, string>();
  const siblings = await readdir(dirname(mainFile)).catch(() => []);
  for (const sibling of siblings.filter((name) => /\.avsc$/i.test(name)).sort()) {
    const file = join(dirname(mainFile), sibling);
    const [outermost, ...inner] = avroNames(await readText(file).catch(() => '')).defined;
    for (const name of inner) if (!files.has(name)) files.set(name, file);
    if (outermost !== undefined) files.set(outermost, file);
  }
  return (text) => {
    const { defined, used } = avroNames(text);
    const wanted = [...used.difference(defined)].filter((name) => files.has(name));
    return wanted
      .map((name) => ({ name: basename(files.get(name)!), file: files.get(name)! }))
      .filter(({ file }) => resolve(file) !== resolve(mainFile));
  };
}

export async function withReferences(
  format: SchemaFormat,
  text: string,
  file: string,
): Promise<SchemaText> {
  const finders = { Protobuf: protobufImports, 'JSON Schema': jsonSchemaRefs };
  const find = format === 'Avro' ? await avroFinder(file) : finders[format];
  const seen = new Set<string>();
  const references: { name: string; text: string }[] = [];

  async function addReferencesOf(referrer: string, from: Reference): Promise<void> {
    for (const reference of find(referrer, from)) {
      if (seen.has(reference.name)) continue;
      if (seen.add(reference.name).size > MAX_FILES) {
        throw new Error(`${file}: it refers to more than ${MAX_FILES} files`);
      }
      const referenced = await readText(reference.file);
      await addReferencesOf(referenced, reference);
      references.push({ name: reference.name, text: referenced });
    }
  }

  await addReferencesOf(text, { name: basename(file), file });
  return { format, text, references };
}
