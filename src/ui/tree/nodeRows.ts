import type * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import { describeHardware, describeNode, describeQueue } from '../../clusters/describe';
import type { ComputeNode, NodeState, Queue } from '../../clusters/inventory';
import type { Listing } from '../../clusters/inventoryCache';
import { groupByKind, matchesFilter, type NodeKind } from '../../clusters/nodeKinds';
import { Collapsed, Expanded, firstRows, Group, row, staleRow } from './items';

const MOST_NODES_OF_A_KIND = 200;
/** With no more than this, all are in view at once. */
const FEW_NODES = 30;

/** In the order of their use to someone who wants a node. */
const NODE_ICONS: Readonly<Record<NodeState, string>> = {
  free: 'circle-large-outline',
  partial: 'color-mode',
  busy: 'circle-large-filled',
  offline: 'circle-slash',
  down: 'error',
  unknown: 'question',
};

const staleRows = ({ problem, takenAt }: Listing<unknown>): vscode.TreeItem[] =>
  problem ? [staleRow(problem, takenAt)] : [];

export function queueRows(cluster: Cluster, listing: Listing<Queue>): vscode.TreeItem[] {
  const toRow = (queue: Queue): vscode.TreeItem =>
    Object.assign(row(queue.name, queue.obstacle ? 'circle-slash' : 'list-ordered', describeQueue(queue)), {
      contextValue: 'queue',
      cluster,
      queue: queue.name,
    });
  return [...staleRows(listing), ...listing.items.map(toRow)];
}

export function kindRows(cluster: Cluster, listing: Listing<ComputeNode>, filter: string): vscode.TreeItem[] {
  // Grouped first, so that a filter does not change what the kinds are.
  const kinds = groupByKind(listing.items)
    .map((kind) => ({ ...kind, nodes: kind.nodes.filter((node) => matchesFilter(node, filter)) }))
    .filter(({ nodes }) => nodes.length > 0);
  const areFew = kinds.reduce((sum, { nodes }) => sum + nodes.length, 0) <= FEW_NODES;
  const nothing = kinds.length === 0 && filter !== '' ? [row(`No node matches "${filter}"`, 'filter')] : [];
  return [...staleRows(listing), ...nothing, ...kinds.map((kind) => kindRow(cluster, kind, areFew))];
}

function kindRow(cluster: Cluster, nodeKind: NodeKind, isExpanded: boolean): vscode.TreeItem {
  const { id, nodes, features } = nodeKind;
  const inOrder = (): ComputeNode[] =>
    Object.keys(NODE_ICONS).flatMap((state) => nodes.filter((node) => node.state === state));
  const children = (): vscode.TreeItem[] =>
    firstRows(inOrder(), MOST_NODES_OF_A_KIND, (node) => nodeRow(cluster, node), 'filter to see them');

  const hardware = describeHardware(nodeKind);
  const label = features.join(', ') || hardware;
  const description = `${nodes.filter(({ state }) => state === 'free').length} of ${nodes.length} free${label === hardware ? '' : ` · ${hardware}`}`;
  return Object.assign(new Group(label, 'layers', isExpanded ? Expanded : Collapsed, children), {
    id: `kind:${cluster.name}:${id}:${String(isExpanded)}`,
    description,
    tooltip: `${label}\n${description}`,
    contextValue: 'nodeKind',
    cluster,
    nodeKind,
  });
}

function nodeRow(cluster: Cluster, node: ComputeNode): vscode.TreeItem {
  // The row of its kind has the hardware, so this one leads with what differs.
  const brief = describeNode({ ...node, cpus: 0, memoryMib: undefined, gpus: 0, features: [] });
  const item = row(node.name, NODE_ICONS[node.state], [brief, node.note].filter(Boolean).join(' · '));
  const tooltip = [node.name, describeNode(node), node.note].filter(Boolean).join('\n');
  return Object.assign(item, { tooltip, contextValue: 'node', cluster, node });
}
