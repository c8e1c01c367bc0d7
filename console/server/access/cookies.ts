/** A signed cookie holds the whole login, so auditor replicas need to share only the secret. */
import { hash } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { jwtVerify, SignJWT, type JWTPayload } from 'jose';

export class SignedCookie {
  readonly #name: string;
  readonly #seconds: number;
  readonly #alwaysSecure: boolean;

  constructor(name: string, seconds: number, publicUrl: URL | undefined) {
    this.#name = name;
    this.#seconds = seconds;
    this.#alwaysSecure = publicUrl?.protocol === 'https:';
  }

  async write(context: Context, secret: string, claims: JWTPayload): Promise<void> {
    const value = await new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime(`${this.#seconds}s`)
      .sign(this.#key(secret));
    // The cookie is not marked Secure on localhost, because a port-forward is plain HTTP even if
    // the console's public address is HTTPS.
    const local = ['localhost', '127.0.0.1', '[::1]'].includes(new URL(context.req.url).hostname);
    const secure =
      (this.#alwaysSecure && !local) || context.req.header('x-forwarded-proto') === 'https';
    setCookie(context, this.#name, value, {
      path: '/',
      httpOnly: true,
      sameSite: 'Lax',
      secure,
      maxAge: this.#seconds,
    });
  }

  /** Resolves to undefined if the cookie is absent, expired or signed with another secret. */
  async read(context: Context, secret: string): Promise<JWTPayload | undefined> {
    const value = getCookie(context, this.#name);
    if (value === undefined) return undefined;
    const verified = jwtVerify(value, this.#key(secret), { algorithms: ['HS256'] });
    return verified.then(({ payload }) => payload).catch(() => undefined);
  }

  clear(context: Context): void {
    deleteCookie(context, this.#name, { path: '/' });
  }

  /** Derives the signing key. It includes the cookie's name, so no cookie can pass for another. */
  #key(secret: string): Uint8Array {
    return hash('sha256', `${this.#name}\0${secret}`, 'buffer');
  }
}
