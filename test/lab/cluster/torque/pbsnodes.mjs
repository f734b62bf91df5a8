#!/opt/lab/node
import { fail, slurmNodes } from '../fronts/slurm.mjs';
import { element } from './server.mjs';

if (process.argv[2] !== '-x') fail(1, 'pbsnodes: this front only knows -x and --version');

const nodes = slurmNodes().map(
  ({ name, cpus, features, note, isFull, hasJobs, trouble }) =>
    '<Node>' +
    element('name', name) +
    element('state', trouble ?? (isFull ? 'job-exclusive' : 'free')) +
    element('power_state', 'Running') +
    element('np', cpus) +
    element('properties', features) +
    element('ntype', 'cluster') +
    element('jobs', hasJobs ? '0/running' : undefined) +
    element('note', note) +
    '</Node>',
);
console.log(`<Data>${nodes.join('')}</Data>`);
