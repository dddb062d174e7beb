import { type ReactNode, useState } from 'react';
import { findToken, setToken } from '../api/session.ts';
import { Field, Form } from '../ui/form.tsx';

export function SignInPage({ refusal }: { refusal: string | undefined }): ReactNode {
  const [fault, setFault] = useState(refusal);
  function signIn(pasted = ''): void {
    const token = findToken(pasted) ?? pasted.trim();
    if (/^[\w.~-]+$/.test(token)) setToken(token);
    else setFault('That is neither a token nor a sign-in link.');
  }
  const hint = (
    <>
      <code>gatework serve</code> prints a link on its first start. For another, run <code>gatework token create</code>.
    </>
  );
  return (
    <main className="sign-in">
      <title>Sign in · Gatework</title>
      <div className="card stack loose">
        <img src="icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to Gatework</h1>
        <Form
          verb="Sign in"
          action={{ isPending: false, error: fault ? new Error(fault) : null }}
          onSubmit={(read) => signIn(read('token'))}
        >
          <Field label="Token or sign-in link" hint={hint}>
            <input name="token" type="password" autoComplete="off" required />
          </Field>
        </Form>
      </div>
    </main>
  );
}
