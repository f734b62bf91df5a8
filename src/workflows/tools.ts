import type { Cluster } from '../clusters/cluster';
import type { GuiTool } from '../tools/guiTool';
import { vtune } from '../tools/vtune';

// The front ends choose among the tools, but see them only through here.
export type { Dialog, FrameHost } from '../proxy/frameHost';
export type { GuiTool } from '../tools/guiTool';
export { tensorBoard } from '../tools/tensorBoard';
export { webTool } from '../tools/web';

export function vtuneOn({ config }: Cluster, resetPassphrase = false): GuiTool {
  return vtune({ dataDirectory: config.vtuneDataDirectory, resetPassphrase });
}

export function vtuneViewerOn({ config }: Cluster): GuiTool {
  return vtune({ dataDirectory: config.vtuneDataDirectory, isViewer: true });
}
