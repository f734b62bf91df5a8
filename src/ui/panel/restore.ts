import * as vscode from 'vscode';
import { tryParseJson } from '../../base/text';
import { toolFromLabel } from '../../workflows/tools';
import type { ClusterList } from '../clusterList';
import type { GuiList } from '../guiList';
import { toolKey, VIEW_TYPE } from './guiPanel';
import type { PanelState } from './messages';

/** Brings panels back after a reload. It joins what is still running, and reserves nothing. */
export function registerRestorer(clusters: ClusterList, guis: GuiList): vscode.Disposable {
  return vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    async deserializeWebviewPanel(panel, state: Partial<PanelState> | undefined) {
      const cluster = state?.format === 1 ? clusters.all.find(({ name }) => name === state.cluster) : undefined;
      const label = cluster && (await cluster.environment.secrets.get(toolKey(cluster, state?.tool ?? '')));
      const tool = toolFromLabel(tryParseJson(label));
      if (cluster && tool && state?.allocation) guis.restore(cluster, tool, state.allocation, panel);
      else panel.dispose();
    },
  });
}
