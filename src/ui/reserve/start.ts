import { messageOf } from '../../base/problem';
import type { Cluster } from '../../clusters/cluster';
import type { JobRequest } from '../../clusters/inventory';
import { STARTING_PRESETS } from '../../clusters/presets';
import { describeRequest, readPastedLine } from '../../clusters/request';
import { askText, choose } from '../quickInput';

/** The request to start the form from. */
export async function pickStart(cluster: Cluster, last: JobRequest | undefined): Promise<JobRequest | undefined> {
  const { config, scheduler } = cluster;
  // A starting preset cannot know the user's account, which most sites insist on.
  const account = last?.account ?? config.request.account;
  const presets = [
    ...(last ? [{ name: '$(history) The last request', request: last }] : []),
    { name: "$(gear) The cluster's settings", request: config.request },
    ...config.presets,
    ...(STARTING_PRESETS[scheduler.id] ?? []).map(({ name, request }) => ({ name, request: { ...request, account } })),
  ];
  const choices = presets.map(({ name, request }) => ({ label: name, description: describeRequest(request), request }));
  const paste = {
    label: '$(clippy) Paste a command…',
    description: 'qsub, sbatch or salloc',
    alwaysShow: true,
    request: undefined,
  };
  const choice = await choose([...choices, paste], {
    title: `Reserve on ${cluster.name}`,
    placeHolder: 'Start from',
  });
  return choice === paste ? askForLine(cluster) : choice?.request;
}

async function askForLine({ scheduler }: Cluster): Promise<JobRequest | undefined> {
  const line = await askText({
    prompt: 'The command that you would reserve with. Its script, name and output files are left out.',
    validateInput(text) {
      try {
        readPastedLine(text, scheduler);
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return line === undefined ? undefined : readPastedLine(line, scheduler);
}
