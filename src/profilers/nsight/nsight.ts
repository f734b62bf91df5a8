// What Nsight Compute and Nsight Systems have in common.
import { EDIT_CLUSTERS, quoting, type Explanation, type Said } from '../../base/catalogue/explanation';
import { Problem } from '../../base/problem';
import type { Complaint, DesktopViewer, Problems } from '../profiler';

export const nsightProblems = {
  'report-damaged': ({ place, detail }: Said): Explanation => ({
    cause: quoting(`A report on ${place} could not be read`, detail),
    remedy:
      'It was probably cut short by a killed job or a full disk, whatever Nsight says about versions: collect it again. If a newer Nsight wrote it, load that one in "setup".',
    actions: [EDIT_CLUSTERS],
  }),
  'nsight-too-old': ({ place, tool, detail }: Complaint): Explanation => {
    const [version, oldest] = detail.split(' ');
    return {
      cause: `${place} has ${tool} ${version}, whose reports Remote Profiler cannot read, so the program was not run.`,
      remedy: `Load ${tool} ${oldest} or later, as in CUDA 12.1, in "setup" or in your job script. The program may stay built with an older CUDA.`,
      actions: [EDIT_CLUSTERS],
    };
  },
  'nsight-missing': ({ place, tool }: Pick<Complaint, 'place' | 'tool'>): Explanation => ({
    cause: `${tool} was not found on ${place}.`,
    remedy: "Install it from NVIDIA's site, or add its directory to the setting remoteProfiler.nsightDirectories.",
    actions: [{ kind: 'editSetting', id: 'remoteProfiler.nsightDirectories' }],
  }),
} satisfies Problems;

/** The part of a version that two ends must share, such as 2026.1. */
export const releaseOf = (version: string): string => version.split('.', 2).join('.');

export function nsightViewer(product: 'Compute' | 'Systems', program: string): DesktopViewer {
  return {
    kind: 'desktop',
    program,
    versionPattern: /20\d\d\.\d+(\.\d+)?/,
    releaseOf,
    usualDirectories({ platform, env }, literal) {
      if (platform === 'darwin') return [`/Applications/NVIDIA Nsight ${product}*.app/Contents/MacOS`];
      if (platform === 'win32') {
        const root = `${literal(env.ProgramFiles ?? 'C:/Program Files')}/NVIDIA Corporation`;
        return [`${root}/Nsight ${product} */{host/windows-*,host-windows-*}`];
      }
      const name = `nsight-${product.toLowerCase()}`;
      return [`/opt/nvidia/${name}/*{,/bin}`, `/usr/local/NVIDIA-Nsight-${product}*`, '/usr/local/cuda*/bin'];
    },
    explainMissing() {
      const facts = { place: 'this computer', tool: program };
      return new Problem('nsight-missing', facts, nsightProblems['nsight-missing'](facts));
    },
  };
}
