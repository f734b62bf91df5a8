import { useState } from 'preact/hooks';

interface Item {
  readonly id: string;
  readonly depth?: number;
}

/** By key, what to do or which item to go to. */
type Actions<Each> = Record<string, Each | (() => void) | undefined>;

interface RovingFocus<Each> {
  /** The one that Tab stops at. */
  readonly current: Each | undefined;
  /** For an item's element. */
  readonly propsOf: (item: Each, actionsOf: () => Actions<Each>) => object;
}

/** Makes a list of sibling elements one stop for Tab, with other keys to move inside it. */
export function useRovingFocus<Each extends Item>(items: readonly Each[]): RovingFocus<Each> {
  const [focused, setFocused] = useState<string>();
  const current = items.find(({ id }) => id === focused) ?? items[0];
  return {
    current,
    propsOf: (item, actionsOf) => ({
      tabIndex: item === current ? 0 : -1,
      onFocusIn: () => setFocused(item.id),
      onKeyDown(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
        const actions: Actions<Each> = { Home: items[0], End: items.at(-1), ...actionsOf() };
        const action = actions[event.key];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        if (typeof action === 'function') action();
        else (event.currentTarget.parentElement?.children[items.indexOf(action)] as HTMLElement | undefined)?.focus();
      },
    }),
  };
}

/** In a list that has each item before those under it. */
export function parentOf<Each extends Item>(items: readonly Each[], index: number): Each | undefined {
  return items.slice(0, index).findLast(({ depth = 0 }) => depth < (items[index]?.depth ?? 0));
}
