import { createHash, createHmac, pbkdf2, randomBytes, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { readSecret, type SaslOptions } from './options.ts';

/** Sends one SASL token, and resolves to the token that the broker answers with. */
type Exchange = (token: string) => Promise<string>;

export async function authenticate(sasl: SaslOptions, exchange: Exchange): Promise<void> {
  if (sasl.mechanism === 'OAUTHBEARER') {
    const refusal = await exchange(`n,,\x01auth=Bearer ${readSecret(sasl.tokenFile)}\x01\x01`);
    // The broker states its error only once the client has acknowledged the refusal.
    if (refusal !== '') await exchange('\x01');
    return;
  }
  const username = readSecret(sasl.usernameFile);
  const password = readSecret(sasl.passwordFile);
  if (sasl.mechanism === 'PLAIN') await exchange(`\0${username}\0${password}`);
  else await scram(`sha${sasl.mechanism.slice(-3)}`, username, password, exchange);
}

/** Logs in with SCRAM as RFC 5802 defines it, with no channel binding. */
async function scram(
  hash: string,
  username: string,
  password: string,
  exchange: Exchange,
): Promise<void> {
  const hmac = (key: Buffer, text: string): Buffer => createHmac(hash, key).update(text).digest();
  const nonce = randomBytes(24).toString('hex');
  const first = `n=${username.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${nonce}`;
  const challenge = await exchange(`n,,${first}`);
  const [, serverNonce, salt, rounds] = /^r=([^,]+),s=([^,]+),i=(\d+)/.exec(challenge) ?? [];
  if (!serverNonce?.startsWith(nonce)) throw new Error('the broker sent a bad SCRAM challenge');

  const size = createHash(hash).digest().length;
  const salted = await promisify(pbkdf2)(
    password,
    Buffer.from(salt!, 'base64'),
    Number(rounds),
    size,
    hash,
  );
  const clientKey = hmac(salted, 'Client Key');
  const final = `c=biws,r=${serverNonce}`;
  const transcript = `${first},${challenge},${final}`;
  const signature = hmac(createHash(hash).update(clientKey).digest(), transcript);
  const proof = Buffer.from(clientKey.map((byte, index) => byte ^ signature[index]!));

  const answer = await exchange(`${final},p=${proof.toString('base64')}`);
  const given = Buffer.from(answer.slice('v='.length), 'base64');
  const expected = hmac(hmac(salted, 'Server Key'), transcript);
  if (given.length !== size || !timingSafeEqual(given, expected)) {
    throw new Error('the broker does not know the SCRAM password');
  }
}
