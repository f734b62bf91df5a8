import type { AnyAuthMethod, Prompt } from 'ssh2';
import { Problem } from '../../base/problem';
import { isKerberos, isKerberosOnly } from '../explain';
import type { HopKeys } from '../keys/keyring';
import { NeedsOpenSsh, type Login } from '../login';
import type { KeyOffers } from './internals';

export interface Credentials {
  readonly keys: HopKeys;
  /** Whether OpenSSH could use a Kerberos ticket for this hop. */
  hasTicket(): Promise<boolean>;
}

/** Chooses each authentication attempt for one hop. Only the user makes a second try: sites lock people out. */
export class Authenticator {
  readonly tried = new Set<string>();
  isPrompting = false;

  private readonly identities: ReturnType<HopKeys['identities']>;
  private readonly tries = new Map<string, number>();
  /** The method of the last attempt, if the user typed something for it. */
  private answeredMethod: string | undefined;
  private hasAnswered = false;
  private hasLockedKey = false;

  constructor(
    private readonly login: Login,
    private readonly credentials: Credentials,
    private readonly offers: KeyOffers,
    private readonly fail: (error: unknown) => void,
  ) {
    this.identities = credentials.keys.identities((question) => this.askPassphrase(question));
  }

  /** `offered` is undefined until the server has been asked what it takes. */
  async nextAttempt(offered: readonly string[] | undefined, isPartial: boolean): Promise<AnyAuthMethod> {
    const { hop, place } = this.login;
    const username = hop.user;
    if (!offered) return { type: 'none', username };
    const rejected = isPartial ? undefined : this.answeredMethod;
    this.answeredMethod = undefined;
    if (isPartial) this.tries.clear();

    for (const method of hop.methods.filter((name) => offered.includes(name))) {
      if (isKerberos(method)) {
        if (isKerberosOnly(offered) || (await this.credentials.hasTicket())) this.handOverToOpenSsh('Kerberos');
      } else if (method === 'publickey') {
        const { value: identity } = await this.identities.next();
        if (!identity) continue;
        this.tried.add(identity.label);
        return this.offers.attempt(username, identity, (error) => error instanceof Problem && this.fail(error));
      } else if (method === 'hostbased') {
        this.handOverToOpenSsh('host-based login');
      } else if (this.mayPrompt(method, method === rejected)) {
        return this.promptingAttempt(method, rejected !== undefined);
      }
    }

    if (isKerberosOnly(offered)) throw new Problem('kerberos-needed', { place });
    throw this.hasLockedKey
      ? new Problem('login-needed', { place })
      : new Problem('auth-refused', { place, user: username, tried: [...this.tried] });
  }

  /** Once something has been typed, starting again with OpenSSH would ask for it twice. */
  private handOverToOpenSsh(need: string): void {
    if (!this.hasAnswered) throw new NeedsOpenSsh(need);
  }

  private mayPrompt(method: string, wasRejected: boolean): boolean {
    const tries = this.tries.get(method) ?? 0;
    this.tries.set(method, tries + 1);
    return tries < this.login.hop.promptTries && (tries === 0 || wasRejected);
  }

  private async promptingAttempt(method: string, isRetry: boolean): Promise<AnyAuthMethod> {
    const { hop, place, isQuiet } = this.login;
    const username = hop.user;
    // The server may want the ticket after the code, and does not say so until then.
    if (await this.credentials.hasTicket()) this.handOverToOpenSsh('Kerberos');
    if (isQuiet) throw new Problem('login-needed', { place });
    this.tried.add(method);

    const hasExpired = this.credentials.keys.expiredCertificate && !this.hasAnswered;
    let preface = isRetry ? 'That was not accepted.' : hasExpired ? 'Your certificate has expired.' : '';
    const answer = async (instructions: string, { prompt, echo }: Prompt): Promise<string> => {
      const text = [preface, instructions.trim(), prompt.trim()].filter(Boolean).join(' ');
      const typed = await this.ask(text, !echo);
      preface = '';
      this.answeredMethod = method;
      this.hasAnswered = true;
      return typed;
    };
    const answerAll = async (instructions: string, prompts: readonly Prompt[]): Promise<string[]> => {
      const answers: string[] = [];
      for (const prompt of prompts) answers.push(await answer(instructions, prompt));
      return answers;
    };

    if (method === 'password') {
      return { type: 'password', username, password: await answer('', { prompt: `Password for ${username}` }) };
    }
    return {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, instructions, _language, prompts, finish) => {
        answerAll(instructions, prompts).then(finish).catch(this.fail);
      },
    };
  }

  private async askPassphrase(question: string): Promise<string | undefined> {
    if (!this.login.isQuiet) return this.ask(question, true);
    this.hasLockedKey = true;
    return undefined;
  }

  private async ask(text: string, isSecret: boolean): Promise<string> {
    const { place, prompter, signal } = this.login;
    this.isPrompting = true;
    const answer = await prompter.ask({ place, text, isSecret }, signal);
    this.isPrompting = false;
    if (answer === undefined) throw new Problem('login-needed', { place });
    return answer;
  }
}
