import type { Cluster } from '../../app/clusters/cluster';
import { describeRequest } from '../../app/jobs/describe';
import { describeSubmitCommands, presetsFor, readPastedLine } from '../../app/jobs/reserving';
import type { JobRequest } from '../../base/batch';
import { askAndRead, choose } from '../kit/quickInput';

/** The request to start the form from. */
export async function pickStart(cluster: Cluster, last: JobRequest | undefined): Promise<JobRequest | undefined> {
  const { config, loginNode } = cluster;
  const presets = [
    ...(last ? [{ name: '$(history) The last request', request: last }] : []),
    { name: "$(gear) The cluster's settings", request: config.request },
    ...presetsFor(loginNode, last),
  ];
  const choices = presets.map(({ name, request }) => ({ label: name, description: describeRequest(request), request }));
  const paste = {
    label: '$(clippy) Paste a command…',
    description: describeSubmitCommands(loginNode),
    alwaysShow: true,
    request: undefined,
  };
  const choice = await choose([...choices, paste], {
    title: `Reserve on ${cluster.name}`,
    placeHolder: 'Start from',
  });
  if (choice !== paste) return choice?.request;
  const prompt = 'The command that you would reserve with. Its script, name and output files are left out.';
  return askAndRead({ prompt }, (line) => readPastedLine(line, loginNode));
}
