/** The jars of an Apache Kafka release, and Java processes that run on them. */
import { existsSync, globSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { Child, type ChildOptions, type Finished, run, type RunOptions } from '../child.ts';
import { installed, tool } from '../install.ts';
import { scratchDirectory } from '../paths.ts';

export const KAFKA_VERSION = '4.4.0';
/** The last line of releases that takes Produce v0-2. */
export const OLD_KAFKA_VERSION = '3.9.2';

// These processes are short-lived and share few cores: start-up time counts, not peak speed.
export const JVM_FLAGS = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-Xms64m',
  '-Xmx768m',
  '-Xshare:auto',
  '-Xlog:disable',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.showThreadName=false',
];

/** Runs a goal that copies jars into `directory`. */
export async function maven(directory: string, args: string[]): Promise<void> {
  const env = { JAVACMD: await tool('java') };
  // Not -q: only a warning says why a download failed.
  const quiet = ['-B', '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'];
  await run(await tool('mvn'), [...quiet, `-DoutputDirectory=${directory}`, ...args], { env });
}

/** The directory that holds the release's jars. */
export function kafkaJars(version = KAFKA_VERSION): Promise<string> {
  const pom = join(import.meta.dirname, 'pom.xml');
  return installed(`kafka-${version}`, [pom], (directory) =>
    maven(directory, ['-f', pom, `-Dkafka.version=${version}`, 'dependency:copy-dependencies']),
  );
}

async function kafkaClassPath(version: string): Promise<string> {
  return globSync(join(await kafkaJars(version), '*.jar'))
    .sort()
    .join(delimiter);
}

export interface JavaProgram {
  main: string;
  args?: string[];
  /** Our own Java files, which are compiled against the release. */
  sources?: string[];
  version?: string;
  jvmFlags?: string[];
}

/** Makes a jar, since class archives leave out classes that come from directories. */
async function compile(main: string, sources: string[], version: string): Promise<string> {
  const jars = await kafkaClassPath(version);
  const directory = await installed(`java-${main}-${version}`, sources, async (draft) => {
    const [java, classes] = [await tool('java'), scratchDirectory('classes')];
    const javac = ['-m', 'jdk.compiler/com.sun.tools.javac.Main', '-proc:none'];
    await run(java, [...JVM_FLAGS, ...javac, '-cp', jars, '-d', classes, ...sources]);
    const jar = ['-m', 'jdk.jartool/sun.tools.jar.Main', 'cf', join(draft, 'program.jar')];
    await run(java, [...JVM_FLAGS, ...jar, '-C', classes, '.']);
  });
  return join(directory, 'program.jar');
}

/** Archives the classes named in the file `classList`, so that every later JVM starts sooner. */
export async function archiveClasses(classList: string): Promise<void> {
  const archive = await classArchive();
  const draft = `${archive}.${process.pid}`;
  const dump = [
    '-Xshare:dump',
    `-XX:SharedClassListFile=${classList}`,
    `-XX:SharedArchiveFile=${draft}`,
  ];
  await run(await tool('java'), [...dump, '-cp', await kafkaClassPath(KAFKA_VERSION)]);
  await rename(draft, archive);
}

export async function classArchive(version = KAFKA_VERSION): Promise<string> {
  return join(await kafkaJars(version), 'classes.jsa');
}

async function javaArguments(program: JavaProgram): Promise<string[]> {
  const { main, args = [], sources, version = KAFKA_VERSION, jvmFlags = [] } = program;
  const classPath = [await kafkaClassPath(version)];
  if (sources) classPath.push(await compile(main, sources, version));
  const archive = await classArchive(version);
  return [
    ...JVM_FLAGS,
    ...(existsSync(archive) ? [`-XX:SharedArchiveFile=${archive}`] : []),
    ...jvmFlags,
    '-cp',
    classPath.join(delimiter),
    main,
    ...args,
  ];
}

export async function startJava(program: JavaProgram, options: ChildOptions = {}): Promise<Child> {
  const args = await javaArguments(program);
  return new Child(await tool('java'), args, { name: program.main, ...options });
}

/** Runs a class to its end, such as `org.apache.kafka.tools.TopicCommand`. */
export async function runJava(program: JavaProgram, options: RunOptions = {}): Promise<Finished> {
  const args = await javaArguments(program);
  return run(await tool('java'), args, { name: program.main, ...options });
}
