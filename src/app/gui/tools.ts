import * as z from 'zod/mini';
import { Allocation } from '../../clusters/allocations/allocation';
import type { LiveAllocation } from '../../clusters/jobs/snapshot';
import type { GuiTool } from '../../webTools/guiTool';
import { vtuneServer } from '../../webTools/vtune';
import { tensorBoard, webTool } from '../../webTools/web';
import type { Cluster } from '../clusters/cluster';
import { readSetting, type SettingsSource } from '../settings';

export function vtuneOn({ config }: Cluster, resetPassphrase = false): GuiTool {
  return vtuneServer({ dataDirectory: config.vtuneDataDirectory, resetPassphrase });
}

export function vtuneViewerOn({ config }: Cluster): GuiTool {
  return vtuneServer({ dataDirectory: config.vtuneDataDirectory, isViewer: true });
}

const labelSchema = z.object({ id: z.string().check(z.regex(/^[\w-]+$/)), title: z.string(), variant: z.string() });

/** Enough to make the tool again, in another window or version. */
export const labelOf = ({ id, title, variant }: GuiTool): z.infer<typeof labelSchema> => ({ id, title, variant });

export function toolFromLabel(stored: unknown): GuiTool | undefined {
  const label = labelSchema.safeParse(stored).data;
  if (!label) return undefined;
  const { id, variant } = label;
  if (id.startsWith('web-')) return { ...webTool(variant), ...label };
  return [false, true]
    .map((isViewer) => vtuneServer({ dataDirectory: variant, isViewer }))
    .find((tool) => tool.id === id);
}

/** The GUIs that are running in an allocation, whichever window or laptop started them. */
export async function runningTools(allocation: Allocation, signal: AbortSignal): Promise<GuiTool[]> {
  return (await allocation.listRuns(signal)).flatMap(({ key, label }) => {
    const tool = toolFromLabel(label);
    return tool ? [{ ...tool, runKey: key }] : [];
  });
}

/** What `open` starts: the user's own server, or else VTune. */
export function toolFor(
  cluster: Cluster,
  {
    command,
    isViewer = false,
    resetPassphrase,
  }: { command?: string | undefined; isViewer?: boolean | undefined; resetPassphrase?: boolean | undefined },
): GuiTool {
  if (command !== undefined) return webTool(command);
  return isViewer ? vtuneViewerOn(cluster) : vtuneOn(cluster, resetPassphrase);
}

/** The GUIs that another window or laptop has started in an allocation, or else VTune. */
export async function toolsToOpenIn(cluster: Cluster, live: LiveAllocation, signal: AbortSignal): Promise<GuiTool[]> {
  const loginNode = await cluster.connect(signal);
  const running = await runningTools(new Allocation(loginNode, live), signal);
  return running.length > 0
    ? running
    : [toolFor(cluster, { isViewer: live.record.scheduler !== loginNode.scheduler.id })];
}

/** A web tool that the user can choose. */
export interface WebToolChoice {
  /** Undefined for a command that the user types. */
  readonly title: string | undefined;
  readonly description?: string;
  readonly question?: { readonly prompt: string; readonly value?: string; readonly placeHolder?: string };
  toolFor(answer: string): GuiTool;
}

export function webToolChoices(settings: SettingsSource): WebToolChoice[] {
  return [
    ...Object.entries(readSetting(settings, 'webTools')).map(([title, command]) => ({
      title,
      description: command,
      toolFor: () => webTool(command, title),
    })),
    {
      title: 'TensorBoard',
      description: 'asks for a log directory',
      question: { prompt: 'The log directory on the cluster', value: '~/runs' },
      toolFor: tensorBoard,
    },
    {
      title: undefined,
      question: {
        prompt: 'A shell command that serves a page at the port in $PORT',
        placeHolder: 'jupyter lab --no-browser --port $PORT',
      },
      toolFor: (command) => webTool(command),
    },
  ];
}
