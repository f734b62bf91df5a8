import type { Cluster } from '../../app/clusters/cluster';
import { describeHardware, describeNode, describeQueue } from '../../app/inventory/describe';
import { groupByKind, matchesFilter, type NodeKind } from '../../app/inventory/nodeKinds';
import type { Listing } from '../../app/listingCache';
import type { ComputeNode, NodeState, Queue } from '../../base/batch';
import { joinFacts } from '../../base/words';
import { Collapsed, Expanded, firstRows, Group, Row, staleRows, type RowDetails } from './rows';

const MOST_NODES_OF_A_KIND = 200;
/** Up to this many nodes, the kinds start unfolded. */
const FEW_NODES = 30;

/** Nodes are listed in this order, with the free ones first. */
const NODE_ICONS: Readonly<Record<NodeState, string>> = {
  free: 'circle-large-outline',
  partial: 'color-mode',
  busy: 'circle-large-filled',
  offline: 'circle-slash',
  down: 'error',
  unknown: 'question',
};

export function queueRows(cluster: Cluster, listing: Listing<Queue>): Row[] {
  const toRow = (queue: Queue): Row =>
    new Row(queue.name, queue.obstacle ? 'circle-slash' : 'list-ordered', {
      description: describeQueue(queue),
      kind: 'queue',
      target: { cluster, queue: queue.name },
    });
  return [...staleRows(listing), ...listing.items.map(toRow)];
}

export function kindRows(cluster: Cluster, listing: Listing<ComputeNode>, filter: string): Row[] {
  // Grouped first, so that a filter does not change what the kinds are.
  const kinds = groupByKind(listing.items)
    .map((kind) => ({ ...kind, nodes: kind.nodes.filter((node) => matchesFilter(node, filter)) }))
    .filter(({ nodes }) => nodes.length > 0);
  const areFew = kinds.reduce((sum, { nodes }) => sum + nodes.length, 0) <= FEW_NODES;
  const nothing = kinds.length === 0 && filter !== '' ? [new Row(`No node matches "${filter}"`, 'filter')] : [];
  return [...staleRows(listing), ...nothing, ...kinds.map((kind) => kindRow(cluster, kind, areFew))];
}

function kindRow(cluster: Cluster, nodeKind: NodeKind, isExpanded: boolean): Row {
  const { id, nodes, features } = nodeKind;
  const inOrder = (): ComputeNode[] =>
    Object.keys(NODE_ICONS).flatMap((state) => nodes.filter((node) => node.state === state));
  const children = (): Row[] =>
    firstRows(inOrder(), MOST_NODES_OF_A_KIND, (node) => nodeRow(cluster, node), 'filter to see them');

  const hardware = describeHardware(nodeKind);
  const label = features.join(', ') || hardware;
  const description = `${nodes.filter(({ state }) => state === 'free').length} of ${nodes.length} free${label === hardware ? '' : ` · ${hardware}`}`;
  const details: RowDetails = {
    id: `kind:${cluster.name}:${id}:${String(isExpanded)}`,
    description,
    kind: 'nodeKind',
    target: { cluster, nodes: nodeKind },
  };
  return new Group(label, 'layers', isExpanded ? Expanded : Collapsed, details, children);
}

function nodeRow(cluster: Cluster, node: ComputeNode): Row {
  // The row of its kind has the hardware, so this one leads with what differs.
  const brief = describeNode({ ...node, cpus: 0, memoryMib: undefined, gpus: 0, features: [] });

  const tooltip = [node.name, describeNode(node), node.note].filter(Boolean).join('\n');
  return new Row(node.name, NODE_ICONS[node.state], {
    description: joinFacts([brief, node.note]),
    tooltip,
    kind: 'node',
    target: { cluster, nodes: node },
  });
}
