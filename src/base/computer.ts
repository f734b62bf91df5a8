import { homedir, hostname, userInfo } from 'node:os';

/** The user's own computer. It is passed in, so that each platform's rules can be tested on any other. */
export interface Computer {
  readonly platform: NodeJS.Platform;
  readonly env: Readonly<NodeJS.ProcessEnv>;
  readonly hostname: string;
  readonly user: string;
  readonly uid: number;
  /** The account's home, which OpenSSH prefers to $HOME. */
  readonly home: string;
  /** Whether OpenSSH can share one login among many commands. */
  readonly hasControlMaster: boolean;
}

export function thisComputer(): Computer {
  const { platform, env } = process;
  return { platform, env, hostname: hostname(), hasControlMaster: platform !== 'win32', ...account() };
}

function account(): Pick<Computer, 'user' | 'uid' | 'home'> {
  try {
    const { username: user, uid, homedir: home } = userInfo();
    return { user, uid, home };
  } catch {
    // A container may run as a user that has no entry.
    return { user: process.env.USER ?? '', uid: process.getuid?.() ?? -1, home: homedir() };
  }
}
