import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { allocations, release } from './allocations';
import { ncuAttach } from './attach';
import { addCollectOptions, addLaunchOptions, collectResult, readSpec } from './collect';
import { doctor } from './doctor';
import { nodes } from './nodes';
import { open } from './open';
import { addSharedOptions, withCluster, type Options } from './options';
import { resolve } from './resolve';
import { report, results } from './results';

const EXIT_USAGE = 2;

const program = new Command('remote-profiler')
  .description(
    'Profile programs, and open VTune or any web tool, on a compute node. CLUSTER is an alias from your ssh config.',
  )
  .version(version)
  .showHelpAfterError('(add --help for the options)')
  .exitOverride();

/** All take all the shared options, so that a script can pass the same ones to each. */
const clusterCommand = (name: string): Command => addSharedOptions(program.command(name).argument('<cluster>'));

clusterCommand('open')
  .description('reserve a node, start the tool there and print a link to it; stays up until Ctrl+C')
  .option('--command <shell>', 'a web server to run instead of VTune; it gets a free port in $PORT')
  .option('--reset-passphrase', 'restart VTune so that it asks for a new passphrase')
  .addOption(
    new Option('--view-only', 'show results with VTune on the login node; reserves nothing').conflicts([
      'command',
      'job',
      'resetPassphrase',
    ]),
  )
  .action((host: string, options: Options, command: Command) => {
    if (options.command?.trim() === '') command.error('error: --command is empty');
    if (options.command !== undefined && options.resetPassphrase) {
      command.error('error: --reset-passphrase is for VTune, so it cannot go with --command');
    }
    return withCluster(host, command, (context) => open(context, options));
  });

clusterCommand('allocations')
  .description("list Remote Profiler's waiting and running jobs")
  .action((host: string, _options: Options, command: Command) => withCluster(host, command, allocations));

clusterCommand('release')
  .description("cancel JOB, or all of Remote Profiler's jobs")
  .argument('[job]')
  .action((host: string, job: string | undefined, _options: Options, command: Command) =>
    withCluster(host, command, (context) => release(context, job)),
  );

clusterCommand('nodes')
  .description("list the cluster's nodes")
  .action((host: string, _options: Options, command: Command) => withCluster(host, command, nodes));

addCollectOptions(clusterCommand('collect'))
  .description('profile COMMAND in a job; {profiler} marks where the tool goes, as in: srun -n4 {profiler} ./app')
  .action((host: string, words: string[], _options: Options, command: Command) => {
    const spec = readSpec(words, command);
    return withCluster(host, command, (context) => collectResult(context, spec, command.opts()));
  });

addLaunchOptions(clusterCommand('ncu-attach'))
  .description('start COMMAND suspended in a job, for Nsight Compute here to attach to; its port there has no login')
  .action((host: string, words: string[], options: Options, command: Command) => {
    const spec = readSpec(words, command, 'ncu');
    return withCluster(host, command, (context) => ncuAttach(context, spec, options));
  });

clusterCommand('results')
  .description('list results, those collected by hand included')
  .action((host: string, _options: Options, command: Command) => withCluster(host, command, results));

clusterCommand('report')
  .description("print a result's hottest functions, kernels, lines and ranks; one with no summary gets it in a job")
  .argument('<path>')
  .action((host: string, path: string, options: Options, command: Command) =>
    withCluster(host, command, (context) => report(context, path, options)),
  );

clusterCommand('doctor')
  .description('check each link from here to a compute node; reserves nothing without --in-job')
  .option('--in-job', 'also check what only a node can tell, in a job of at most 10 minutes or one that you hold')
  .option('--report', 'print the findings with names, paths and secrets removed')
  .action((host: string, options: Options, command: Command) =>
    withCluster(host, command, (context) => doctor(context, options)),
  );

program
  .command('resolve')
  .description('print the logins that lead to HOST, first hop first; connects to nothing')
  .argument('<host>')
  .option('-F, --config-file <file>', 'the ssh config to read instead of yours')
  .option('--json', 'print one JSON object')
  .action((host: string, options: Options, command: Command) =>
    withCluster(host, command, (context) => resolve(context, options.configFile)),
  );

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
});
