import { startCodeServer, VSIX } from '../support/codeServer';

async function demo() {
  const settings = { 'remoteProfiler.clusters': [{ host: 'devcloud' }, { host: 'hpc', nodes: 2, tasks: 4 }] };
  const { url } = await startCodeServer({ vsix: VSIX, settings, folder: '/run/lab/laptop/stencil' });
  console.log(`
The lab is up. Open this in Chrome or Chromium on this machine:

    ${url}

Open Remote Profiler in the activity bar, and click "Profile on DevCloud".
The lab's VTune is a stand-in. Add Cluster also offers "pbs".

For the real perf on a real MPI program, open stencil.c and press Ctrl+Shift+F6
(on a Mac, Ctrl+Cmd+R).
That sends this folder to the cluster, builds it there and profiles it.
Delete the line that it marks, and press the key again.

That address needs no password, so other users of this machine can open it too.
Ctrl+C ends the demo and removes the lab.`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));
void demo();
