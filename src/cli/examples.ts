// The examples in --help. A test checks that each command has one, and that each is accepted.

type Example = readonly [purpose: string, line: string];

const RESULT = 'remote-profiler-results/RESULT';

const EXAMPLES: Readonly<Record<string, readonly Example[]>> = {
  'remote-profiler': [
    ['Check that the cluster alpha can be reached and used.', 'doctor alpha'],
    ['Profile a program there.', "collect alpha --tool perf --cwd '~/app' -- ./app"],
    ['Open VTune on one of its compute nodes.', 'open alpha'],
  ],
  collect: [
    [
      'Send this folder, build it, and profile the program.',
      "collect alpha --tool perf --sync . --cwd '~/app' --build make -- ./app",
    ],
    ['Run a task that you have saved in this folder.', "collect --task 'Profile app with perf'"],
    ['Profile four MPI ranks.', "collect alpha --tool perf --tasks 4 -- srun '{profiler}' ./app"],
    ["Profile a GPU's kernels, and do not wait.", 'collect alpha --tool ncu --gpus 1 --detach -- ./app'],
    ['Run it five times, to tell a small change from noise.', 'collect alpha --tool perf --repeat 5 -- ./app'],
  ],
  open: [
    ['Open VTune in a job of two hours.', 'open alpha --queue debug --walltime 2h'],
    ['Open another web tool.', "open alpha --command 'jupyter lab --no-browser --port $PORT'"],
    ['Use a job that you already have.', 'open alpha --job 12345'],
  ],
  'ncu-attach': [['Start a program on a GPU, and wait for Nsight Compute.', 'ncu-attach alpha --gpus 1 -- ./app']],
  results: [['List the results, with the paths that the other commands take.', 'results alpha']],
  report: [
    ['See where the time goes.', `report alpha ${RESULT}`],
    ['Get all the figures, for a script.', `report alpha ${RESULT} --json`],
  ],
  compare: [
    ['Fail if the result AFTER is over 5% slower than BEFORE.', 'compare alpha BEFORE AFTER --fail-if-slower 5'],
  ],
  download: [
    ['Copy a result into this folder.', `download alpha ${RESULT}`],
    ['Copy it into the folder profiles.', `download alpha ${RESULT} profiles`],
  ],
  delete: [
    ['Delete a result, once you have confirmed it.', `delete alpha ${RESULT}`],
    ['Delete it from a script.', `delete alpha ${RESULT} --yes`],
  ],
  clusters: [['See the names that the other commands take.', 'clusters']],
  login: [['Type your one-time code once, and leave this running.', 'login alpha']],
  nodes: [['See which nodes are free.', 'nodes alpha']],
  allocations: [['See which jobs Remote Profiler holds.', 'allocations alpha']],
  release: [
    ['Cancel one job.', 'release alpha 12345'],
    ["Cancel all of Remote Profiler's jobs.", 'release alpha'],
  ],
  doctor: [
    ['Check the logins and the scheduler.', 'doctor alpha'],
    ['Check a compute node too, and print what you can share.', 'doctor alpha --in-job --report'],
  ],
  resolve: [['See which jump hosts lead to alpha.', 'resolve alpha']],
  mcp: [
    ["Give an agent this folder's tasks, on the clusters in your VS Code settings.", 'mcp'],
    ['Do the same without VS Code, and allow one node hour a day.', 'mcp alpha --queue debug --trust --node-hours 1'],
  ],
};

export const examplesOf = (command: string): readonly Example[] => EXAMPLES[command] ?? [];
