/** Follows a page of the manual in a shell, with only its addresses and topic names changed. */
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  codeBlocks,
  COMMAND,
  commandsOf,
  Gatekeeper,
  reservePorts,
  ROOT,
  run,
  scratchDirectory,
  sharedBootstrap,
  sharedRegistry,
  uniqueName,
  type Finished,
} from '../../src/index.ts';
import { ADMIN_TOKEN, AuditStack } from '../audit/stack.ts';

// A command with `…` is a fragment. The console's tests run the auditor with a real OIDC provider.
export const RUNNABLE = /^(openssl |kafka-gatekeeper (?!.*(…|--oidc-issuer)))/;
const REGISTRY_URL = /https?:\/\/registry\S+/;
const WITH_TOPIC_PREFIX = ['browse', 'dead-letters', 'release', 'replay', 'trace'];

/** Runs one command. `filledIn` gives the values that the page leaves to its reader, such as an id. */
export type Step = (filledIn?: Record<string, string>) => Promise<Finished>;

export class Reader {
  /** The page's commands in order, apart from those that `open` has run: servers and `openssl`. */
  readonly steps: Step[] = [];
  readonly upstream = sharedBootstrap();
  readonly stack = new AuditStack(this.upstream, []);
  /** Where the page's own proxy listens. */
  bootstrap = '';
  /** Where the commands find an auditor. */
  auditorUrl = '';
  readonly #cwd = scratchDirectory('manual');
  readonly #topicPrefix = uniqueName('manual');

  async open(page: string): Promise<void> {
    cpSync(join(ROOT, 'examples'), join(this.#cwd, 'examples'), { recursive: true });
    cpSync(join(ROOT, 'examples/rules'), join(this.#cwd, 'rules'), { recursive: true });
    this.write('rules.yaml', this.yamlOf('docs/how-to/enforce.md'));
    this.write('admin-token', ADMIN_TOKEN);
    for (const command of commandsOf(page, RUNNABLE)) {
      if (command.startsWith('openssl')) await run('bash', ['-ec', command], { cwd: this.#cwd });
      else if (/^\S+ (proxy|auditor) /.test(command)) await this.#serve(command);
      else this.steps.push((filledIn = {}) => this.#type(command, filledIn));
    }
  }

  /** The name that one of the manual's topics has here, since the pages share a cluster. */
  topic(name: string): string {
    return `${this.#topicPrefix}.${name}`;
  }

  /** A page's first resource. */
  yamlOf(page: string): string {
    return codeBlocks(page, 'yaml')[0]!.replaceAll(/billing\.\w+/g, (name) => this.topic(name));
  }

  read(file: string): string {
    return readFileSync(join(this.#cwd, file), 'utf8');
  }

  write(file: string, contents: string | Buffer): void {
    writeFileSync(join(this.#cwd, file), contents);
  }

  async #withAddresses(command: string): Promise<string> {
    const registry = REGISTRY_URL.test(command) ? (await sharedRegistry()).url : '';
    return command
      .replace(/\S+:2?9092|"\$bootstrap"/, this.upstream)
      .replace(REGISTRY_URL, registry)
      .replace(/--url \S+/, `--url ${this.auditorUrl}`);
  }

  async #serve(command: string): Promise<void> {
    const port = await reservePorts(24);
    const [, ...args] = (await this.#withAddresses(command)).split(/ +/);
    args.push('--topic-prefix', this.stack.prefix, '--listen', `127.0.0.1:${port}`);
    if (args[0] === 'proxy') {
      args.push('--admin-listen', `127.0.0.1:${port + 22}`);
      this.bootstrap = `127.0.0.1:${port}`;
    }
    await this.stack.own(new Gatekeeper(args, { cwd: this.#cwd })).waitForLog(/"msg":"ready"/);
  }

  async #type(command: string, filledIn: Record<string, string>): Promise<Finished> {
    const name = command.split(' ')[1]!;
    let line = await this.#withAddresses(command);
    if (name === 'audit' || line.includes('--upstream')) {
      line = line.replace(/(?<=-topic )\S+/, (topic) => this.topic(topic));
    }
    for (const [blank, value] of Object.entries(filledIn)) line = line.replaceAll(blank, value);
    if (name === 'audit' && !line.includes('--url')) line += ` --url ${this.auditorUrl}`;
    if (WITH_TOPIC_PREFIX.includes(name)) line += ` --topic-prefix ${this.stack.prefix}`;
    const script = `kafka-gatekeeper() { "$0" '${COMMAND}' "$@"; }; ${line}`;
    return run('bash', ['-c', script, process.execPath], { cwd: this.#cwd, mayFail: true });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stack[Symbol.asyncDispose]();
  }
}
