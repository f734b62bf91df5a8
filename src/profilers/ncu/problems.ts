import { askAdministrator, EDIT_CLUSTERS, editTask, type At, type Explanation } from '../../base/catalogue/explanation';
import { nsightProblems } from '../nsight/nsight';
import type { Complaint, Problems } from '../profiler';

export const ncuProblems = {
  'driver-missing': ({ place }: At): Explanation => ({
    cause: `Nsight Compute found no CUDA driver that it can use on ${place}.`,
    remedy:
      'Reserve a node with a GPU (gpus, or --gpus), keep CUDA\'s "stubs" directory out of LD_LIBRARY_PATH, and load a CUDA no newer than the driver.',
    actions: [{ kind: 'reserve' }, EDIT_CLUSTERS],
  }),
  'counters-forbidden': ({ place }: At): Explanation => {
    const { remedy, actions = [] } = askAdministrator(
      `To profile my kernels with Nsight Compute on ${place}, I need the nvidia module's option NVreg_RestrictProfilingToAdminUsers=0. Could you set it, or name a queue that has it?`,
      'Use nsys, which needs no counters. Or send',
    );
    return {
      cause: `${place} lets only administrators read the GPU's counters (ERR_NVGPUCTRPERM).`,
      remedy,
      actions: [editTask('tool'), ...actions],
    };
  },
  'counters-busy': ({ place }: At): Explanation => ({
    cause: `Another program holds the GPU's counters on ${place}: usually DCGM, the site's monitoring.`,
    remedy:
      'If your site allows it, set "before" to "dcgmi profile --pause", and run "dcgmi profile --resume" in "after" or by hand on the node. Otherwise ask how to get a node without it.',
    actions: [editTask('before')],
  }),
  'profiler-locked': ({ place }: At): Explanation => ({
    cause: `Nsight Compute cannot use its lock file on ${place}, which another user may have left.`,
    remedy:
      'Give it a directory of your own: add "export TMPDIR=$(mktemp -d)" to "before". For several nodes, name a directory that each of them has.',
    actions: [editTask('before')],
  }),
  'no-kernels': ({ place }: At): Explanation => ({
    cause: `The program used CUDA on ${place}, but no kernel was profiled.`,
    remedy: 'Check the kernel filter and the launches to skip, that the job has a GPU, and the output for CUDA errors.',
    actions: [editTask('kernels')],
  }),
  'cuda-unused': ({ place }: At): Explanation => ({
    cause: `The program ran to its end on ${place} without calling CUDA.`,
    remedy: 'Check that it was built for the GPU, and that {profiler} stands just before the program that uses it.',
    actions: [editTask('command')],
  }),
  'nsight-mismatch': ({ place, detail: remote, localReleases }: Complaint): Explanation => ({
    cause: `${place} has Nsight Compute ${remote || 'of an unknown version'} and this computer has ${localReleases.join(' or ')}, so its list of processes would stay empty.`,
    remedy: `Install ${remote || 'the same version'} here, or load ${localReleases.join(' or ')} in the cluster's "setup". Collecting a report works with any two.`,
    actions: [EDIT_CLUSTERS],
  }),
  'ports-taken': ({ place }: At): Explanation => ({
    cause: `All the ports that Nsight Compute looks at (49152 to 49214) are taken on ${place}.`,
    remedy: 'Choose fewer ranks, or end another attach session.',
    actions: [editTask('ranks')],
  }),
  ...nsightProblems,
} satisfies Problems;
