import { messageOf } from '../../base/problem';
import { tidyScript, type AllocationEntry } from '../../supervisor/allocationFiles';
import { allocationsRoot } from '../../supervisor/layout';
import type { LoginShell } from '../login/environment';
import { liveAllocations, type Snapshot } from './snapshot';

const DAY_SECONDS = 24 * 60 * 60;
const KEPT_DAYS = 7;
/** One that has not started may still be waiting on another cluster that shares this home. */
const KEPT_DAYS_UNSTARTED = 90;

export function describeNewer({ directory, newerFormat = 0 }: AllocationEntry): string {
  return `Allocation ${directory} has format ${newerFormat}, from a newer Remote Profiler, and is left alone. Update to use it.`;
}

/** Removes the directories of allocations that ended long ago. They hold logs, and never results. */
export async function tidy(loginNode: LoginShell, snapshot: Snapshot): Promise<void> {
  const { log } = loginNode;
  for (const entry of snapshot.entries) if (entry.newerFormat !== undefined) log.warn(describeNewer(entry));

  const live = new Set(liveAllocations(snapshot).map(({ directory }) => directory));
  const old = snapshot.entries.filter(({ directory, record, isAlive, hasStarted, ending, ageSeconds }) => {
    const days = hasStarted || ending !== undefined ? KEPT_DAYS : KEPT_DAYS_UNSTARTED;
    return record && !live.has(directory) && !isAlive && ageSeconds > days * DAY_SECONDS;
  });
  if (old.length === 0) return;
  const script = tidyScript(
    allocationsRoot(loginNode.config.stateDirectory),
    old.map(({ directory }) => directory),
  );
  await loginNode
    .run(script)
    .catch((error: unknown) => log.debug(`Old allocations were not removed. ${messageOf(error)}`));
}
