import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { allocations, release } from './allocations';
import { doctor } from './doctor';
import { open } from './open';
import { addCommonOptions, addNodeOptions, addRequestOptions, withCluster, type Options } from './options';
import { resolve } from './resolve';

const EXIT_USAGE = 2;

const program = new Command('remote-profiler')
  .description('Open VTune, or any web tool, on a compute node. CLUSTER is an alias from your ssh config.')
  .version(version)
  .showHelpAfterError('(add --help for the options)')
  .exitOverride();

addNodeOptions(addRequestOptions(addCommonOptions(program.command('open'))))
  .description('reserve a node, start the tool there and print a link to it; stays up until Ctrl+C')
  .argument('<cluster>')
  .option('--command <shell>', 'a web server to run instead of VTune; it gets a free port in $PORT')
  .option('--reset-passphrase', 'restart VTune so that it asks for a new passphrase')
  .action((host: string, options: Options, command: Command) => {
    if (options.command?.trim() === '') command.error('error: --command is empty');
    if (options.command !== undefined && options.resetPassphrase) {
      command.error('error: --reset-passphrase is for VTune, so it cannot go with --command');
    }
    return withCluster(host, command, (context) => open(context, options));
  });

addCommonOptions(program.command('allocations'))
  .description("list Remote Profiler's waiting and running jobs")
  .argument('<cluster>')
  .action((host: string, _options: Options, command: Command) => withCluster(host, command, allocations));

addCommonOptions(program.command('release'))
  .description("cancel JOB, or all of Remote Profiler's jobs")
  .argument('<cluster>')
  .argument('[job]')
  .action((host: string, job: string | undefined, _options: Options, command: Command) =>
    withCluster(host, command, (context) => release(context, job)),
  );

addNodeOptions(addCommonOptions(program.command('doctor')))
  .description('check each link from here to a compute node; reserves nothing')
  .argument('<cluster>')
  .option('--report', 'print the findings with names, paths and secrets removed')
  .action((host: string, options: Options, command: Command) =>
    withCluster(host, command, (context) => doctor(context, options.report ?? false)),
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
