import { parsePublicKeys } from '../../ssh/keys/identity';
import { parseMachine } from '../../supervisor/allocationFiles';
import type { Allocation } from './allocation';

/** The node that runs an allocation's supervisor, with what the supervisor found there. */
export interface JobNode {
  readonly allocation: Allocation;
  readonly name: string;
  readonly machine: string | undefined;
  readonly hostKeys: readonly Buffer[];
  /** False while the supervisor has yet to be started there. */
  readonly isSupervised: boolean;
}

/** `report` is the text of the allocation's `node` file. */
export function jobNode(allocation: Allocation, name: string, report: string): JobNode {
  return { allocation, name, machine: parseMachine(report), hostKeys: parsePublicKeys(report), isSupervised: true };
}
