/** Why something failed, and what to do about it. */
export interface Explanation {
  readonly cause: string;
  readonly remedy: string;
}

/** Where it happened: a hop, a cluster, a node or a setting. */
interface At {
  readonly place: string;
}

/** The other program's own words. */
interface Said extends At {
  readonly words: string;
}

interface Tool extends At {
  readonly tool: string;
}

interface Job extends At {
  readonly job: string;
}

const quoting = (sentence: string, words: string): string =>
  words === '' ? `${sentence}.` : `${sentence}:${words.includes('\n') ? '\n' : ' '}${words}`;

/** Every failure that a user can meet. Scripts rely on the codes, so they are never renamed. */
export const catalogue = {
  cancelled: ({ place, step }: At & { step: string }): Explanation => ({
    cause: `Cancelled on ${place} while ${step}.`,
    remedy: 'Start again when you are ready.',
  }),
  internal: ({ place, words }: Said): Explanation => ({
    cause: quoting(`Remote Profiler met an unexpected error on ${place}`, words),
    remedy: 'Try again. If it recurs, report it with the log.',
  }),
  'settings-invalid': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The setting ${place} is not valid`, words),
    remedy: 'Correct it in your user settings.',
  }),

  'ssh-missing': ({ place }: At): Explanation => ({
    cause: `OpenSSH is not on this computer's PATH, and it is needed to look up ${place}.`,
    remedy: 'Install the OpenSSH client.',
  }),
  'ssh-config-invalid': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Your ssh config could not be read for ${place}`, words),
    remedy: `Correct it until "ssh -G ${place}" works.`,
  }),
  'jump-loop': ({ place, path }: At & { path: readonly string[] }): Explanation => ({
    cause: `The jump hosts of ${place} form a loop: ${path.join(' → ')}.`,
    remedy: 'Give the outermost host "ProxyJump none" in your ssh config.',
  }),
  'preset-not-configured': ({ place, alias }: At & { alias: string }): Explanation => ({
    cause: `Your ssh config has no "Host ${alias}" entry for ${place}.`,
    remedy: `Add the entry that ${place} gave you to ~/.ssh/config, or use Add Cluster for another host.`,
  }),
  'host-unknown': ({ place, hostname }: At & { hostname: string }): Explanation => ({
    cause: `${place} is unknown: no address was found for the name "${hostname}".`,
    remedy: 'Check the name and its HostName in your ssh config, and your network or VPN.',
  }),
  'host-unreachable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`${place} could not be reached`, words),
    remedy: 'Check your network or VPN, the Port in your ssh config, and whether the host is down.',
  }),
  'forwarding-prohibited': ({ place, target }: At & { target: string }): Explanation => ({
    cause: `${place} does not allow forwarding to ${target}.`,
    remedy: "Ask the site's administrator to allow TCP forwarding (AllowTcpForwarding).",
  }),
  'proxy-command-failed': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The ProxyCommand for ${place} ended early`, words),
    remedy: 'Run that ProxyCommand in a terminal: it should print a line that starts with "SSH-2.0".',
  }),
  'handshake-failed': ({ place, words }: Said): Explanation => ({
    cause: quoting(`No SSH session could be agreed with ${place}`, words),
    remedy: 'Check that ssh reaches it from a terminal. After failed logins, wait a minute first.',
  }),
  'host-key-untrusted': ({ place }: At): Explanation => ({
    cause: `The host key of ${place} is not known, and was not accepted.`,
    remedy: 'Compare its fingerprint with the one that the site publishes, then accept it once with ssh.',
  }),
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
  'auth-refused': ({ place, user, tried }: At & { user: string; tried: readonly string[] }): Explanation => ({
    cause: quoting(`${place} refused your login as ${user}`, tried.length ? `tried ${tried.join(', ')}` : ''),
    remedy:
      'Check User and IdentityFile in your ssh config, and that the public key is in ~/.ssh/authorized_keys there.',
  }),
  'login-needed': ({ place }: At): Explanation => ({
    cause: `${place} asks for a password, passphrase or code, and none was given.`,
    remedy: 'Connect again and answer the prompt. In a script, load your key into ssh-agent first.',
  }),
  'connection-lost': ({ place }: At): Explanation => ({
    cause: `The connection to ${place} was lost.`,
    remedy: 'Check your network or VPN, then connect again. Your job keeps running.',
  }),
  'shell-unusable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Your login shell on ${place} did not run a command`, words),
    remedy: 'Check that your start-up files there do not read input, exit or start another shell.',
  }),
  'command-timed-out': ({ place, seconds }: At & { seconds: number }): Explanation => ({
    cause: `A command on ${place} gave no answer in ${seconds} s.`,
    remedy: 'Try again later: the host or its file system may be overloaded.',
  }),

  'scheduler-missing': ({ place }: At): Explanation => ({
    cause: `No supported scheduler (Slurm or Torque) was found in a login shell on ${place}.`,
    remedy: "Check that this host is the cluster's login node, and that sbatch or qsub works there.",
  }),
  'scheduler-unavailable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not answer`, words),
    remedy: 'Try again later. Jobs that are running are not affected.',
  }),
  'state-unwritable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Files could not be written on ${place}`, words),
    remedy: 'Free some of your quota, or set the cluster\'s "stateDirectory" to another shared file system.',
  }),
  'submit-refused': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} refused the job`, words),
    remedy: "Set the cluster's queue, account, walltime or features to what the site allows.",
  }),
  'submit-unconfirmed': ({ place, words }: Said): Explanation => ({
    cause: quoting(`The scheduler on ${place} did not confirm the job`, words),
    remedy: 'Try again later. Should the job still appear, it ends by itself as soon as it starts.',
  }),
  'job-ended': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} has ended`, words),
    remedy: 'Start again to reserve a new node.',
  }),
  'job-unknown': ({ place, job }: Job): Explanation => ({
    cause: `You have no waiting or running job ${job} on ${place}.`,
    remedy: `List yours with "remote-profiler allocations ${place}".`,
  }),
  'job-silent': ({ place, job }: Job): Explanation => ({
    cause: `Job ${job} on ${place} is running, but has not reported from its node.`,
    remedy: 'Set the cluster\'s "stateDirectory" to a file system that the login and compute nodes share.',
  }),
  'release-failed': ({ place, job, words }: Job & Said): Explanation => ({
    cause: quoting(`Job ${job} on ${place} could not be cancelled, and may still hold its node`, words),
    remedy: 'Stop it again when the cluster answers. Left alone, it ends after its idle time.',
  }),

  'tool-not-found': ({ place, tool, words }: Tool & Said): Explanation => ({
    cause: quoting(`${tool} was not found on ${place}`, words),
    remedy: 'Add the line that loads it, such as "module load …", to the cluster\'s "setup" (or --setup).',
  }),
  'tool-exited': ({ place, tool, status, words }: Tool & Said & { status: number }): Explanation => ({
    cause: quoting(`${tool} exited on ${place} with status ${status}`, words),
    remedy: 'Correct what its last lines name. If it needs a module, load that in the cluster\'s "setup".',
  }),
  'tool-silent': ({ place, tool, words }: Tool & Said): Explanation => ({
    cause: quoting(`${tool} started on ${place} but did not become ready`, words),
    remedy: 'Check that it starts by hand in a job, and that no set-up line waits for input.',
  }),
  'tool-exposed': ({ place, tool }: Tool): Explanation => ({
    cause: `${tool} has no login, so other users of ${place} could open it. It was stopped.`,
    remedy: 'Give it a token or password, keep it to 127.0.0.1 on a node of your own, or choose Open Anyway.',
  }),
  'tool-busy': ({ place, tool }: Tool): Explanation => ({
    cause: `${tool} is collecting on ${place}, and restarting it would lose that work.`,
    remedy: 'Wait for the collection to finish, or stop it in the GUI.',
  }),
  'tool-unreachable': ({ place, words }: Said): Explanation => ({
    cause: quoting(`Nothing answers on the port of ${place}`, words),
    remedy: 'Stop it and start again. It must listen on 127.0.0.1.',
  }),
  'tls-unpinned': ({ place }: At): Explanation => ({
    cause: `The TLS certificate of ${place} could not be read on its node, so it cannot be verified.`,
    remedy: 'Put openssl on the PATH in the cluster\'s "setup", or let the tool serve plain HTTP.',
  }),
  'tls-mismatch': ({ place }: At): Explanation => ({
    cause: `The TLS certificate of ${place} is not the one that it started with, so nothing was sent to it.`,
    remedy: 'Stop it and start again: another program may have taken its port.',
  }),
  'tool-not-answering': ({ place, words }: Said): Explanation => ({
    cause: quoting(`${place} accepts connections but does not serve its page`, words),
    remedy: 'Wait if the node is busy; otherwise stop it and start again.',
  }),
  'loopback-unreachable': ({ place }: At): Explanation => ({
    cause: `Remote Profiler is running on ${place}, whose loopback address your browser cannot reach.`,
    remedy: 'Install it in VS Code on your own computer, or open code-server as localhost on the same machine.',
  }),
} as const;
