import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { launchOptions, taskOptions, TOOL_CHOICES } from '../app/profiling/task';
import { SETTINGS } from '../app/settings';
import { attachTo } from './attach';
import { listClusters, logIn } from './clusters';
import { runCollect, taskOf } from './collect';
import { compare, readPercent, type CompareFlags } from './compare';
import { addClusterFlags, addSharedFlags, reportingProblems, withCluster, type Flags } from './context';
import { askAndDelete, type DeleteFlags } from './delete';
import { doctor, resolve } from './doctor';
import { download } from './download';
import { addFlags } from './flags';
import { arrangeHelp, COMMAND_GROUPS } from './help';
import { allocations, nodes, release } from './jobs';
import { MCP_SETTINGS, serveAgent } from './mcp';
import { open } from './open';
import { report, results } from './results';
import { addSyncFlags } from './sync';

const EXIT_USAGE = 2;
const CLUSTER_HELP = 'The name of a cluster in your VS Code settings, or an alias from your ssh config.';
const COMMAND_HELP = 'The program and its arguments. Put -- before them.';
const PATH_HELP = 'The path of a result on the cluster, as "results" prints it.';

const VENDORED = { vendoredCode: SETTINGS.vendoredCode };

const program = new Command('remote-profiler')
  .description(
    'Profile a program on a compute node of an HPC cluster, or open VTune or another web tool there. <cluster> is the name of a cluster in your VS Code settings, or an alias from your ssh config.',
  )
  .version(version)
  .showHelpAfterError('(add --help for the options)')
  .exitOverride();

/** Each takes all the shared flags, so that a script can pass the same ones to every command. */
const clusterCommand = (name: string): Command =>
  addSharedFlags(program.command(name).argument('<cluster>', CLUSTER_HELP));

program.commandsGroup(COMMAND_GROUPS.running);

addSyncFlags(addFlags(addSharedFlags(program.command('collect')), { ...taskOptions, ...VENDORED }))
  .argument('[cluster]', `${CLUSTER_HELP} With --task, the default is the task's cluster.`)
  .argument('[command...]', COMMAND_HELP)
  .option(
    '--task <label>',
    "Run a task that is saved in the current folder's .vscode/tasks.json. Other flags override the task's fields.",
  )
  .option('--detach', 'Return as soon as the job is submitted, and let the run go on. "results" lists it later.')
  .summary('profile a program in a job')
  .description(
    'Run a program under a profiler in a job, and print where its time goes. With a launcher, write {profiler} just before the program, as in: srun -n 4 {profiler} ./app',
  )
  .action((name: string | undefined, words: string[], _flags: Flags, command: Command) =>
    runCollect(name, words, command),
  );

clusterCommand('open')
  .summary('open VTune or another web tool on a compute node')
  .description(
    'Reserve a compute node, start VTune or another web tool there, and print a link to it. The link works until you press Ctrl+C.',
  )
  .option(
    '--command <shell>',
    'A shell line that starts a web tool, to run instead of VTune. It must listen on the port in $PORT.',
  )
  .option('--reset-passphrase', 'Restart VTune so that it asks for a new passphrase.')
  .addOption(
    new Option('--view-only', 'Run VTune on the login node, only to view results. No job is reserved.').conflicts([
      'command',
      'job',
      'resetPassphrase',
    ]),
  )
  .action((name: string, flags: Flags, command: Command) => {
    if (flags.command?.trim() === '') command.error('error: --command is empty');
    if (flags.command !== undefined && flags.resetPassphrase) {
      command.error('error: --reset-passphrase is for VTune, so it cannot go with --command');
    }
    return withCluster(name, command, (context) => open(context, flags));
  });

for (const { id, title } of TOOL_CHOICES.filter(({ canAttach }) => canAttach)) {
  addSyncFlags(addFlags(clusterCommand(`${id}-attach`), launchOptions))
    .argument('<command...>', COMMAND_HELP)
    .summary(`attach your ${title} to a program in a job`)
    .description(
      `Start a program in a job and keep it waiting, so that ${title} on this computer can attach to it. Its port on the compute node has no login, so other users could reach it.`,
    )
    .action((name: string, words: string[], flags: Flags, command: Command) => {
      const task = taskOf(command, words, { tool: id, attach: true });
      return withCluster(name, command, (context) => attachTo(context, task, flags));
    });
}

program.commandsGroup(COMMAND_GROUPS.results);

clusterCommand('results')
  .summary('list results')
  .description('List the results on the cluster, newest first. Those that you have collected by hand are listed too.')
  .action((name: string, _flags: Flags, command: Command) => withCluster(name, command, results));

addFlags(clusterCommand('report'), VENDORED)
  .summary("print where a result's time goes")
  .description(
    "Print a result's findings and its hottest lines, functions and kernels. If the result has no summary yet, a job is reserved to make one.",
  )
  .argument('<path>', PATH_HELP)
  .action((name: string, path: string, flags: Flags, command: Command) =>
    withCluster(name, command, (context) => report(context, path, flags)),
  );

addFlags(clusterCommand('compare'), VENDORED)
  .summary('say whether a change has made the program faster')
  .description('Say whether the result <after> is faster than the result <before>, and what has changed.')
  .argument('<before>', 'The path of the earlier result on the cluster, as "results" prints it.')
  .argument('<after>', 'The path of the later result.')
  .option(
    '--fail-if-slower <percent>',
    'Exit with status 1 if <after> is slower by more than this, or if the two cannot be compared.',
    readPercent,
  )
  .option('--anyway', 'Compare them even if they differ in ranks, options or kind of node.')
  .action((name: string, before: string, after: string, flags: CompareFlags, command: Command) =>
    withCluster(name, command, (context) => compare(context, [before, after], flags)),
  );

clusterCommand('download')
  .summary('copy a result to this computer')
  .description(
    'Copy a result to this computer, and verify its checksums. No file is overwritten. If a download fails, run the command again to resume it.',
  )
  .argument('<path>', PATH_HELP)
  .argument('[destination]', 'The folder to copy the result into.', '.')
  .action((name: string, path: string, folder: string, _flags: Flags, command: Command) =>
    withCluster(name, command, (context) => download(context, path, folder)),
  );

clusterCommand('delete')
  .summary('delete a result on the cluster')
  .description(
    'Delete a result on the cluster. This cannot be undone. A result that is still being collected is not deleted.',
  )
  .argument('<path>', PATH_HELP)
  .option('-y, --yes', 'Delete without asking. Scripts need this, since they have no terminal to ask on.')
  .action((name: string, path: string, flags: DeleteFlags, command: Command) => {
    if (!flags.yes && !process.stdin.isTTY)
      command.error('error: there is no terminal to ask on, so delete needs --yes');
    return withCluster(name, command, (context) => askAndDelete(context, path, flags));
  });

program.commandsGroup(COMMAND_GROUPS.clusters);

program
  .command('clusters')
  .summary('list the clusters in your VS Code settings')
  .description('List the clusters in your VS Code settings. It connects to nothing.')
  .option('--json', 'Print one JSON object on each line.')
  .action((_flags: Flags, command: Command) => reportingProblems(command, listClusters));

clusterCommand('login')
  .summary('log in once, for your other commands and agents')
  .description(
    'Log in, and stay logged in until you press Ctrl+C. Meanwhile your other commands and your agents use this login, so they need no password or one-time code.',
  )
  .action((name: string, _flags: Flags, command: Command) => withCluster(name, command, logIn));

clusterCommand('nodes')
  .summary("list the cluster's nodes")
  .description("List the cluster's compute nodes, each with its state and hardware.")
  .action((name: string, _flags: Flags, command: Command) => withCluster(name, command, nodes));

clusterCommand('allocations')
  .summary("list Remote Profiler's jobs")
  .description("List Remote Profiler's waiting and running jobs. Your other jobs are not listed.")
  .action((name: string, _flags: Flags, command: Command) => withCluster(name, command, allocations));

clusterCommand('release')
  .summary("cancel one job, or all of Remote Profiler's")
  .description("Cancel a job. If you name none, all of Remote Profiler's jobs on the cluster are cancelled.")
  .argument('[job]', 'The id of the job. It may be one that you have submitted yourself.')
  .action((name: string, job: string | undefined, _flags: Flags, command: Command) =>
    withCluster(name, command, (context) => release(context, job)),
  );

clusterCommand('doctor')
  .summary('find out why a cluster does not work')
  .description(
    'Check each step from this computer to a compute node, and say how to fix those that fail. No job is reserved unless you add --in-job.',
  )
  .option(
    '--in-job',
    'Check a compute node too. This uses a job that you already have, or reserves one for at most 10 minutes.',
  )
  .option('--report', 'Print a report that you can share: names, paths and secrets are removed from it.')
  .action((name: string, flags: Flags, command: Command) =>
    withCluster(name, command, (context) => doctor(context, flags)),
  );

program
  .command('resolve')
  .summary('print the jump hosts that lead to a host')
  .description(
    'Print each login on the way to a host, as your ssh config defines it, from the first jump host to the host itself. It connects to nothing.',
  )
  .argument('<host>', 'An alias from your ssh config.')
  .option('-F, --config-file <file>', 'The ssh config to read instead of yours.')
  .option('--json', 'Print one JSON object.')
  .action((name: string, flags: Flags, command: Command) =>
    withCluster(name, command, (context) => resolve(context, flags.configFile)),
  );

program.commandsGroup(COMMAND_GROUPS.other);

addFlags(addClusterFlags(program.command('mcp')), MCP_SETTINGS)
  .summary('let an AI agent run your tasks, over MCP')
  .description(
    "Start a Model Context Protocol server on standard input and output. With it, an AI agent can run a folder's profiling tasks and read their results.",
  )
  .argument('[cluster]', `${CLUSTER_HELP} By default, the agent gets all the clusters in your settings.`)
  .option('--folder <path>', 'The folder whose .vscode/tasks.json has the tasks.', '.')
  .option('--trust', 'Trust that folder. This is needed unless you have opened and trusted it in VS Code.')
  .option(
    '--allow-reserving',
    'Let the agent reserve jobs without asking you, up to --node-hours. Use it if your MCP client cannot ask.',
  )
  .option('--verbose', 'Print the log on stderr.')
  .action((name: string | undefined, _flags: Flags, command: Command) =>
    reportingProblems(command, () => serveAgent(name, command)),
  );

program.helpCommand('help [command]', "print a command's options and examples");

arrangeHelp(program);

// Under VS Code's own Node.js, commander would otherwise take the script's path for the command.
program.parseAsync(process.argv, { from: 'node' }).catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
});
