import { EDIT_CLUSTERS, quoting, type At, type Explanation, type Said } from './explanation';

interface Tool extends At {
  readonly tool: string;
}

interface Installable {
  readonly installHint?: string | undefined;
}

const LOAD_REMEDY = 'Add the line that loads it, such as "module load …", to the cluster\'s "setup" (or --setup).';

export const toolProblems = {
  'tool-not-found': ({ place, tool, detail, installHint }: Tool & Said & Installable): Explanation => ({
    cause: quoting(`${tool} was not found on ${place}`, detail),
    remedy: installHint === undefined ? LOAD_REMEDY : `${installHint} ${LOAD_REMEDY}`,
    actions: [EDIT_CLUSTERS],
  }),
  'tool-exited': ({ place, tool, status, detail }: Tool & Said & { status: number | undefined }): Explanation => ({
    cause: quoting(
      `${tool} exited on ${place}${status === undefined ? ', where the disk is full' : ` with status ${status}`}`,
      detail,
    ),
    remedy: 'Correct what its last lines name. If it needs a module, load that in the cluster\'s "setup".',
    actions: [EDIT_CLUSTERS],
  }),
  'tool-silent': ({ place, tool, detail }: Tool & Said): Explanation => ({
    cause: quoting(`${tool} started on ${place} but did not become ready`, detail),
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
  'tool-unreachable': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`Nothing answers on the port of ${place}`, detail),
    remedy: 'Stop it and start again. If that does not help, let it listen on 127.0.0.1, which no firewall blocks.',
  }),
  'tls-unpinned': ({ place }: At): Explanation => ({
    cause: `The TLS certificate of ${place} could not be read on its node, so it cannot be verified.`,
    remedy: 'Put openssl on the PATH in the cluster\'s "setup", or let the tool serve plain HTTP.',
    actions: [EDIT_CLUSTERS],
  }),
  'tls-mismatch': ({ place }: At): Explanation => ({
    cause: `The TLS certificate of ${place} is not the one that it started with, so nothing was sent to it.`,
    remedy: 'Stop it and start again: another program may have taken its port.',
  }),
  'tool-not-answering': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`${place} accepts connections but does not serve its page`, detail),
    remedy: 'Wait if the node is busy; otherwise stop it and start again.',
  }),
  'loopback-unreachable': ({ place }: At): Explanation => ({
    cause: `Remote Profiler is running on ${place}, whose loopback address your browser cannot reach.`,
    remedy: 'Install it in VS Code on your own computer, or open code-server as localhost on the same machine.',
  }),
} as const;
