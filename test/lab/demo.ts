import { startCodeServer, VSIX } from '../support/codeServer';

async function demo() {
  const { url } = await startCodeServer({ vsix: VSIX });
  console.log(`
The lab is up. Open this in Chrome or Chromium on this machine:

    ${url}

Open Remote Profiler in the activity bar, and click "Profile on DevCloud".
Add Cluster offers "hpc" (Slurm) and "pbs", both behind a jump host. The lab's VTune is a stand-in.

That address needs no password, so other users of this machine can open it too.
Ctrl+C ends the demo and removes the lab.`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
void demo();
