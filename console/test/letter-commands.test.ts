import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { commandsFor } from '../web/letters/commands.ts';

test.each(["o'brien & co", '$(echo no) `echo no` !x', 'a\nb\u001b\u202e', '--all', ''])(
  'a shell reads the owner %j in a copied command as one word',
  (owner) => {
    const { Discard } = commandsFor({
      query: { topic: 'costs', owner },
      topicPrefix: 'own',
      usesRegistry: false,
    });
    expect(Discard).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    const words = execFileSync('bash', ['-c', `printf '%s\\0' ${Discard}`], {
      encoding: 'utf8',
    }).split('\0');
    expect(words).toContain(`--owner=${owner}`);
    expect(words).not.toContain('--all');
  },
);
