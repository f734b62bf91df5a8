import {
  BaseAgent,
  type AnyAuthMethod,
  type IdentityCallback,
  type ParsedKey,
  type Prompt,
  type SignCallback,
  type SigningRequestOptions,
} from 'ssh2';
import type { Prompter } from '../base/environment';
import { Problem } from '../base/problem';
import type { Hop } from './hop';
import type { Identity, Keyring } from './keyring';

export interface LoginContext {
  readonly hop: Hop;
  readonly place: string;
  readonly keyring: Keyring;
  readonly prompter: Prompter;
  readonly signal: AbortSignal;
}

/** Chooses each authentication attempt for one hop. Nothing is tried twice: sites lock people out. */
export class Authenticator {
  private readonly identities: AsyncGenerator<Identity, undefined>;
  private readonly tried: string[] = [];
  private readonly spentMethods = new Set<string>();
  /** ssh2 does not pass on the server's reply to a signed key, which may have asked for a second factor. */
  private mustAskForMethods = true;

  constructor(
    private readonly context: LoginContext,
    private readonly fail: (error: unknown) => void,
  ) {
    this.identities = context.keyring.identitiesFor(context.hop, (question) => this.ask(question, true));
  }

  get refusal(): Problem {
    const { place, hop } = this.context;
    return new Problem('auth-refused', { place, user: hop.user, tried: this.tried });
  }

  async nextAttempt(offered: readonly string[]): Promise<AnyAuthMethod> {
    const username = this.context.hop.user;
    if (this.mustAskForMethods) {
      this.mustAskForMethods = false;
      return { type: 'none', username };
    }

    for (const method of this.context.hop.methods) {
      if (!offered.includes(method) || this.spentMethods.has(method)) continue;
      if (method === 'publickey') {
        const { value: identity } = await this.identities.next();
        if (!identity) continue;
        this.tried.push(identity.label);
        return { type: 'agent', username, agent: this.agentFor(identity) };
      }

      this.spentMethods.add(method);
      this.tried.push(method);
      if (method === 'password') {
        return { type: 'password', username, password: await this.ask(`Password for ${username}`, true) };
      }
      return {
        type: 'keyboard-interactive',
        username,
        prompt: (_name, instructions, _language, prompts, finish) => {
          this.answer(instructions, prompts).then(finish, this.fail);
        },
      };
    }
    throw this.refusal;
  }

  private agentFor(identity: Identity): BaseAgent<ParsedKey> {
    return new OneKeyAgent(identity.publicKey, async (data, hash) => {
      try {
        const signature = await identity.sign(data, hash);
        this.mustAskForMethods = true;
        return signature;
      } catch (error) {
        if (error instanceof Problem) this.fail(error);
        throw error;
      }
    });
  }

  private async answer(instructions: string, prompts: readonly Prompt[]): Promise<string[]> {
    const answers: string[] = [];
    for (const { prompt, echo } of prompts) answers.push(await this.ask(`${instructions} ${prompt}`.trim(), !echo));
    return answers;
  }

  private async ask(text: string, isSecret: boolean): Promise<string> {
    const { place, prompter, signal } = this.context;
    const answer = await prompter.ask({ place, text, isSecret }, signal);
    if (answer === undefined) throw new Problem('login-needed', { place });
    return answer;
  }
}

/** The agent interface is ssh2's only way to sign later, and so to ask for a passphrase later. */
class OneKeyAgent extends BaseAgent<ParsedKey> {
  constructor(
    private readonly publicKey: ParsedKey,
    private readonly signWithKey: Identity['sign'],
  ) {
    super();
  }

  getIdentities(callback: IdentityCallback<ParsedKey>): void {
    callback(undefined, [this.publicKey]);
  }

  sign(_key: ParsedKey, data: Buffer, options: SigningRequestOptions | SignCallback, callback?: SignCallback): void {
    this.signWithKey(data, 'hash' in options ? options.hash : undefined)
      .then((signature) => callback?.(undefined, signature), callback)
      // Replying throws when the connection has closed meanwhile, which is reported elsewhere.
      .catch(() => undefined);
  }
}
