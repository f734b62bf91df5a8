import * as z from 'zod/mini';
import type { Allocation } from '../clusters/allocation';
import type { Cluster } from '../clusters/cluster';
import type { GuiTool } from '../tools/guiTool';
import { vtune } from '../tools/vtune';
import { webTool } from '../tools/web';

// The front ends choose among the tools, but see them only through here.
export type { Dialog, FrameHost } from '../proxy/frameHost';
export type { GuiTool } from '../tools/guiTool';
export { tensorBoard } from '../tools/tensorBoard';
export { webTool };

export function vtuneOn({ config }: Cluster, resetPassphrase = false): GuiTool {
  return vtune({ dataDirectory: config.vtuneDataDirectory, resetPassphrase });
}

export function vtuneViewerOn({ config }: Cluster): GuiTool {
  return vtune({ dataDirectory: config.vtuneDataDirectory, isViewer: true });
}

const labelSchema = z.object({ id: z.string().check(z.regex(/^[\w-]+$/)), title: z.string(), variant: z.string() });

/** Enough to make the tool again, in another window or version. */
export const labelOf = ({ id, title, variant }: GuiTool): z.infer<typeof labelSchema> => ({ id, title, variant });

export function toolFromLabel(stored: unknown): GuiTool | undefined {
  const label = labelSchema.safeParse(stored).data;
  if (!label) return undefined;
  const { id, variant } = label;
  if (id.startsWith('web-')) return { ...webTool(variant), ...label };
  return [false, true].map((isViewer) => vtune({ dataDirectory: variant, isViewer })).find((tool) => tool.id === id);
}

/** The GUIs that are running in an allocation, whichever window or laptop started them. */
export async function runningTools(allocation: Allocation, signal: AbortSignal): Promise<GuiTool[]> {
  return (await allocation.listRuns(signal)).flatMap(({ key, label }) => {
    const tool = toolFromLabel(label);
    return tool ? [{ ...tool, runKey: key }] : [];
  });
}
