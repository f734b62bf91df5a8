#!/opt/lab/node
import { answerVersion, element, fail, rows } from './slurm.mjs';

answerVersion();
if (process.argv[2] !== '-x') fail(1, 'pbsnodes: this front only knows -x and --version');

const STATES = { idle: 'free', mixed: 'free', allocated: 'job-exclusive', completing: 'job-exclusive' };
const nodes = rows('sinfo', ['-N', '-o', '%N|%T|%c|%f']).map(
  ([name, state, cpus, features]) =>
    '<Node>' +
    element('name', name) +
    element('state', STATES[state] ?? (state.startsWith('drain') ? 'offline' : 'down')) +
    element('power_state', 'Running') +
    element('np', cpus) +
    element('properties', features) +
    element('ntype', 'cluster') +
    element('jobs', state === 'mixed' || state === 'allocated' ? '0/running' : undefined) +
    '</Node>',
);
console.log(`<Data>${nodes.join('')}</Data>`);
