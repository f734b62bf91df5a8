#!/opt/lab/node
import { fail, slurmNodes } from '../fronts/slurm.mjs';
import { printRecord } from '../fronts/submit.mjs';
import { SERVER } from './server.mjs';

if (!/^-av?$/.test(process.argv[2])) fail(1, 'pbsnodes: this front only knows -a, -av and --version');

for (const { name, cpus, features, note, isFull, hasJobs, trouble } of slurmNodes()) {
  const attributes = {
    Mom: name,
    ntype: 'PBS',
    state: trouble ?? (isFull ? 'job-busy' : 'free'),
    jobs: hasJobs ? `0.${SERVER}/0` : undefined,
    'resources_available.features': features,
    'resources_available.host': name,
    'resources_available.ncpus': cpus,
    'resources_available.vnode': name,
    comment: note,
  };
  printRecord(name, attributes, '     ');
}
