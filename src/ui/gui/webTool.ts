import type { ClusterList } from '../../app/clusters/clusterList';
import type { Gui } from '../../app/gui/gui';
import type { GuiList } from '../../app/gui/guiList';
import { webToolChoices } from '../../app/gui/tools';
import { editorSettings } from '../kit/frontEnd';
import { askText, choose } from '../kit/quickInput';
import { pickCluster, placementOf, type Target } from '../kit/target';

const TITLE = 'Open Web Tool';

export async function openWebTool(clusters: ClusterList, guis: GuiList, target: Target): Promise<Gui | undefined> {
  const cluster = await pickCluster(clusters, target, 'Cluster to run the tool on');
  if (!cluster) return undefined;
  const items = webToolChoices(editorSettings).map((choice) => ({
    label: choice.title ?? '$(terminal) Another command…',
    description: choice.description ?? '',
    alwaysShow: choice.title === undefined,
    choice,
  }));
  const { choice } = (await choose(items, { title: TITLE, placeHolder: `Tool to run on ${cluster.name}` })) ?? {};
  const answer = choice?.question && (await askText({ title: TITLE, ...choice.question }))?.trim();
  if (!choice || (choice.question && !answer)) return undefined;
  return guis.open(cluster, choice.toolFor(answer ?? ''), placementOf(target));
}
