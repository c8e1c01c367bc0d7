import { Button, Divider, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link, useLocation, useNavigate } from 'react-router';
import type { SessionInfo } from '../../server/access/schemas.ts';
import { queryClient, send, useChange, routeUrl } from '../api/client.ts';
import { Notice } from '../ui/blocks.tsx';
import { useParameter } from '../ui/location.ts';

/** The sign-in form. It is shown at /sign-in, and in place of any page that needs a login. */
export function SignInPage({ session }: { session: SessionInfo }): ReactNode {
  const { pathname, search } = useLocation();
  const wanted = useParameter('next') ?? '/';
  const failure = useParameter('error');
  // A browser reads "//host" and "/\host" as another site, which a login must not lead to.
  const localPath = /^\/(?![/\\\s])/.test(wanted) ? wanted : '/';
  const next = pathname === '/sign-in' ? localPath : pathname + search;
  const navigate = useNavigate();
  const [token, setToken] = useState('');
  const signIn = useChange(
    () => send('POST /auth/token', { body: { token } }),
    (user) => {
      queryClient.setQueryData([routeUrl('/session')], { ...session, user });
      void navigate(next, { replace: true });
    },
  );
  const oidc = session.loginMethods.includes('oidc');
  const tokens = session.loginMethods.includes('token');
  return (
    <main className="sign-in">
      <title>Sign in · Kafka Gatekeeper</title>
      <div className="brand">Kafka Gatekeeper</div>
      <form
        className="card stack"
        style={{ padding: 28 }}
        onSubmit={(event) => {
          event.preventDefault();
          signIn.mutate();
        }}
      >
        <h1>Sign in</h1>
        {failure && (
          <Notice tone="bad" title="The login failed:">
            {failure}
          </Notice>
        )}
        {oidc && (
          <Button component="a" href={routeUrl('/auth/login', { query: { next } })}>
            Continue with single sign-on
          </Button>
        )}
        {oidc && tokens && <Divider label="or" />}
        {tokens && (
          <>
            <TextInput
              type="password"
              label="Token"
              description="An admin or viewer token of this gateway"
              required
              withAsterisk={false}
              autoFocus={!oidc}
              value={token}
              onChange={({ target }) => setToken(target.value)}
              error={signIn.error?.message}
            />
            <Button type="submit" variant={oidc ? 'default' : 'filled'} loading={signIn.isPending}>
              Sign in
            </Button>
          </>
        )}
        {!oidc && !tokens && (
          <Notice tone="info" title="No login is set up.">
            Start the auditor with <code>--admin-token-file</code> or <code>--oidc-issuer</code>.
          </Notice>
        )}
        {!session.loginRequired && <Link to={next}>Go on reading without a login</Link>}
      </form>
    </main>
  );
}
