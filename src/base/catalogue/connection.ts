import { commandLine, quote } from '../shell';
import { EDIT_CLUSTERS, quoting, type At, type Explanation, type Said } from './explanation';

interface Needing extends At {
  readonly need: string;
}

interface Tried extends At {
  readonly tried: readonly string[];
}

interface Unreached extends At {
  /** It is a compute node, so neither the user's network nor their ssh config is at fault. */
  readonly isNode?: boolean;
}

const NODE_UNREACHED = 'If no other route works, ask the site how its login node is meant to reach your compute node.';

interface BadConfig extends Said {
  /** The file that the user has named in place of their own. */
  readonly configFile?: string | undefined;
  /** It is the entry that Add Cluster has made from a command, and has not yet saved. */
  readonly isNewEntry?: true;
}

interface Untrusted extends At {
  /** The host's alias, if the ssh config forbids asking about its key. */
  readonly strictAlias?: string | undefined;
  /** It is a compute node, whose keys come from the job and never from known_hosts. */
  readonly isNode?: boolean;
}

function explainBadConfig({ place, detail, configFile, isNewEntry }: BadConfig): Explanation {
  if (isNewEntry) {
    return {
      cause: quoting(`ssh rejects the entry that your command would make for ${place}`, detail),
      remedy: 'Correct that option in the command, and add the cluster again. Your ssh config has not been changed.',
      actions: [{ kind: 'addCluster' }],
    };
  }
  const check = commandLine(['ssh', '-G', ...(configFile === undefined ? [] : ['-F', configFile]), place]);
  return {
    cause: quoting(`Your ssh config could not be read for ${place}`, detail),
    remedy: `Correct it until "${check}" works.`,
  };
}

function explainUntrusted({ place, strictAlias, isNode }: Untrusted): Explanation {
  if (isNode) {
    return {
      cause: `The host key of ${place} cannot be checked, because your job could read none there.`,
      remedy: "Use another route, or ask the site to make the nodes' public host keys in /etc/ssh readable.",
    };
  }
  const compare = 'Compare its fingerprint with the one that the site publishes';
  return strictAlias === undefined
    ? {
        cause: `The host key of ${place} is not known, and was not accepted.`,
        remedy: `${compare}, then accept it once with ssh.`,
      }
    : {
        cause: `The host key of ${place} is not known, and your ssh config has "StrictHostKeyChecking yes".`,
        remedy: `${compare}, then accept it once with: ssh -o StrictHostKeyChecking=ask ${quote(strictAlias)}`,
      };
}

/** What `forwarding-prohibited` has as its target when that is not a port. */
export const UNIX_SOCKET = 'a Unix socket';

/** Failures on the way to a login or compute node. Diagnose Connection can say more about each. */
export const connectionProblems = {
  'ssh-missing': ({ place, need }: Needing): Explanation => ({
    cause: `${place} needs OpenSSH because of ${need}, and there is no ssh on this computer's PATH.`,
    remedy: 'Install the OpenSSH client.',
  }),
  'openssh-unshareable': ({ place, need }: Needing): Explanation => ({
    cause: `${place} needs OpenSSH because of ${need}, and OpenSSH for Windows cannot share one login.`,
    remedy:
      'If the site allows it, change your ssh config to log in with a plain key or a password. Otherwise run the command line in WSL.',
  }),
  'ssh-config-invalid': explainBadConfig,
  'jump-loop': ({ place, path }: At & { path: readonly string[] }): Explanation => ({
    cause: `The jump hosts of ${place} form a loop: ${path.join(' → ')}.`,
    remedy: 'Give the outermost host "ProxyJump none" in your ssh config.',
  }),
  'preset-not-configured': ({ place, alias }: At & { alias: string }): Explanation => ({
    cause: `Your ssh config has no "Host ${alias}" entry for ${place}.`,
    remedy: `Add the entry that ${place} gave you to ~/.ssh/config, or use Add Cluster for another host.`,
    actions: [{ kind: 'addCluster' }],
  }),
  'host-unknown': ({ place, hostname, isNode }: Unreached & { hostname: string }): Explanation => ({
    cause: `${place} is unknown: no address was found for the name "${hostname}".`,
    remedy: isNode ? NODE_UNREACHED : 'Check the name and its HostName in your ssh config, and your network or VPN.',
  }),
  'host-unreachable': ({ place, detail, isNode }: Unreached & Said): Explanation => ({
    cause: quoting(`${place} could not be reached`, detail),
    remedy: isNode ? NODE_UNREACHED : 'Check your network or VPN, and whether the host is down.',
  }),
  'connection-refused': ({ place, port, isNode }: Unreached & { port: number }): Explanation => ({
    cause: `${place} refused the connection: nothing listens on its port ${port}.`,
    remedy: isNode ? NODE_UNREACHED : "Check the Port in your ssh config, and the site's status page.",
  }),
  'connection-timed-out': ({ place, detail, isNode }: Unreached & Said): Explanation => ({
    cause: quoting(`${place} did not answer`, detail),
    remedy: isNode
      ? NODE_UNREACHED
      : 'Check your network or VPN: a firewall may be dropping the connection, or the host may be down.',
  }),
  'forwarding-prohibited': ({ place, target }: At & { target: string }): Explanation => ({
    cause: `${place} does not allow forwarding to ${target}.`,
    remedy: `Ask the site's administrator to allow it (AllowTcpForwarding${target === UNIX_SOCKET ? ' and AllowStreamLocalForwarding' : ''}).`,
  }),
  'proxy-command-failed': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`The ProxyCommand for ${place} ended early`, detail),
    remedy: 'Run that ProxyCommand in a terminal: it should print a line that starts with "SSH-2.0".',
  }),
  'handshake-failed': ({ place, detail, oldSshOn }: Said & { oldSshOn?: string }): Explanation =>
    oldSshOn === undefined
      ? {
          cause: quoting(`No SSH session could be agreed with ${place}`, detail),
          remedy: 'Check that ssh reaches it from a terminal. After failed logins, wait a minute first.',
        }
      : {
          cause: `The login to ${place} cannot be used, because the ssh on ${oldSshOn} is older than OpenSSH 7.4.`,
          remedy: `Put a newer ssh first on the PATH of ${oldSshOn}. "ssh -V" prints its version.`,
        },
  'host-key-untrusted': explainUntrusted,
  'host-key-changed': ({ place, removal }: At & { removal: string }): Explanation => ({
    cause: `The host key of ${place} has changed. Someone may be intercepting the connection.`,
    remedy: `Ask the site whether it changed the key. If it did, remove the old one: ${removal}`,
  }),
  'host-key-revoked': ({ place }: At): Explanation => ({
    cause: `The host key of ${place} is marked as revoked in your known hosts.`,
    remedy: "Do not connect. Tell the site's administrator.",
  }),
  'node-key-mismatch': ({ place }: At): Explanation => ({
    cause: `${place} showed a host key that is not one of those that your job found there.`,
    remedy: "Tell the site's administrator: the node's name may lead to another machine.",
  }),
  'auth-refused': ({ place, user, tried }: Tried & { user: string }): Explanation => ({
    cause: quoting(`${place} refused your login as ${user}`, tried.length ? `tried ${tried.join(', ')}` : ''),
    remedy:
      tried.includes('password') || tried.includes('keyboard-interactive')
        ? 'Check your password or code, and User in your ssh config. If you meant to use a key, check IdentityFile.'
        : 'Check User and IdentityFile in your ssh config, and that the public key is in ~/.ssh/authorized_keys there.',
  }),
  'too-many-keys': ({ place, tried }: Tried): Explanation => ({
    cause: quoting(`${place} hung up after too many tries`, tried.join(', ')),
    remedy: 'Name the right key with IdentityFile in your ssh config, and add "IdentitiesOnly yes".',
  }),
  'certificate-expired': ({ place, label, expiresAt }: At & { label: string; expiresAt: number }): Explanation => ({
    cause: `${place} refused your login: your certificate (${label}) expired on ${new Date(expiresAt).toUTCString()}.`,
    remedy: "Get a new one with the site's signing tool, then connect again.",
  }),
  'kerberos-needed': ({ place }: At): Explanation => ({
    cause: `${place} takes only Kerberos, and was shown no ticket that it accepts.`,
    remedy: 'Run kinit, and check that your ssh config has "GSSAPIAuthentication yes" for it.',
  }),
  'login-timed-out': ({ place }: At): Explanation => ({
    cause: `${place} stopped waiting for your answer.`,
    remedy: 'Have your password or code at hand, and connect again.',
  }),
  'login-needed': ({ place }: At): Explanation => ({
    cause: `${place} asks for a password, passphrase or code, and none was given.`,
    remedy:
      'Connect again and answer the prompt. For a script, first load your key into ssh-agent, or run "remote-profiler login".',
  }),
  'connection-lost': ({ place }: At): Explanation => ({
    cause: `The connection to ${place} was lost.`,
    remedy: 'Check your network or VPN, then connect again. Your job keeps running.',
  }),
  'shell-unusable': ({ place, detail, isNotLinux }: Said & { isNotLinux?: true }): Explanation =>
    isNotLinux
      ? {
          cause: `The host "${place}" stands for this computer, but the tools run only on Linux.`,
          remedy: 'Give the ssh alias of a Linux machine as the host.',
          actions: [EDIT_CLUSTERS],
        }
      : {
          cause: quoting(`Your login shell on ${place} did not run a command`, detail),
          remedy: 'Check that your start-up files there do not read input or exit when there is no terminal.',
        },
  'sessions-exhausted': ({ place }: At): Explanation => ({
    cause: `${place} allows no more sessions on this login (MaxSessions).`,
    remedy: 'Close a terminal or GUI on this cluster, or a shell that shares your ControlMaster.',
  }),
  'command-timed-out': ({ place, seconds }: At & { seconds: number }): Explanation => ({
    cause: `A command on ${place} gave no answer in ${seconds} s.`,
    remedy: 'Try again later: the host or its file system may be overloaded.',
  }),
  'reply-too-large': ({ place, megabytes }: At & { megabytes: number }): Explanation => ({
    cause: `A command on ${place} printed more than ${megabytes} MB, which is too much to read.`,
    remedy: 'Check that your start-up files there end. If the cluster really is that large, report it.',
  }),
  'node-denied': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`${place} does not see your job, and keeps you out`, detail),
    remedy: 'Try again in a minute.',
  }),
  /** With `job`, the route has worked, and the supervisor did not start in that job of the user's. */
  'route-failed': ({ place, detail, job }: Said & { job?: string }): Explanation => ({
    cause: quoting(
      job === undefined ? `The route to ${place} could not be started` : `Job ${job} could not be joined on ${place}`,
      detail,
    ),
    remedy: 'Correct what its last lines name, or show them to the site.',
  }),
  'route-not-allowed': ({ place, tried, route }: Tried & { route: string }): Explanation => ({
    cause: quoting(`Reaching ${place} by the route "${route}" needs your consent`, tried.join('\n')),
    remedy: `If the site's rules permit it, say yes when asked, add "${route}" to the cluster's "allowRoutes", or pass --allow-route ${route}.`,
    actions: [EDIT_CLUSTERS],
  }),
  'no-route': ({ place, tried }: Tried): Explanation => ({
    cause: quoting(`No route leads to ${place}`, tried.join('\n')),
    remedy: 'Ask the site how users are meant to reach a port on their own compute node.',
  }),
} as const;
