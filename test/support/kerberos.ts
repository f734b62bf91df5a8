import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { addFile, afterTest, HPC_NODES, linesFrom, on, prependSshConfig, scratch } from './lab';
import { configureSshd } from './sshd';

/** A real KDC on the jump host, and keys for the Slurm site's hosts. Returns a way to get a ticket. */
export function startKerberos() {
  const directory = scratch();
  addFile(
    '/etc/krb5.conf',
    `[libdefaults]
      default_realm = LAB.EXAMPLE
      default_ccache_name = FILE:${directory}/ticket
      default_keytab_name = FILE:${directory}/keytab
      default_rcache_name = none:
      dns_canonicalize_hostname = false
      dns_lookup_kdc = false
      qualify_shortname = ""
    [realms]
      LAB.EXAMPLE = {
        kdc = jump.example
        database_name = ${directory}/principals
        key_stash_file = ${directory}/stash
      }
    `,
  );
  const principals = ['jump.example', 'hpc-login', ...HPC_NODES].map((host) => `host/${host}`);
  const commands = [
    ...principals.flatMap((name) => [`addprinc -randkey ${name}`, `ktadd ${name}`]),
    'addprinc -pw secret u200',
  ];
  const env = { ...process.env, KRB5_KDC_PROFILE: '/dev/null' };
  execFileSync('/usr/sbin/kdb5_util', ['create', '-s', '-P', 'master'], { env, stdio: 'pipe' });
  execFileSync('/usr/sbin/kadmin.local', ['-p', 'root/admin'], { env, input: commands.join('\n'), stdio: 'pipe' });
  linesFrom('jump.example', `KRB5_KDC_PROFILE=/dev/null krb5kdc -P ${directory}/pid >/dev/null 2>&1`);
  afterTest(() =>
    on('jump.example', `pid=$(cat ${directory}/pid); kill $pid; while kill -0 $pid; do sleep 0.01; done`),
  );
  afterTest(() => rmSync(`${directory}/ticket`, { force: true }));

  prependSshConfig('Host *\nGSSAPIAuthentication yes');
  return () => execFileSync('kinit', ['u200'], { input: 'secret', stdio: 'pipe' });
}

export const requireKerberos = (hosts: string | string[]) =>
  configureSshd(hosts, 'GSSAPIAuthentication yes', 'AuthenticationMethods gssapi-with-mic');
