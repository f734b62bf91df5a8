// Where a function in the view leads.
import type { Call } from '../callTree';
import type { Change } from '../compare';
import type { Costs } from '../costs';
import { shortName } from '../names';
import type { Link } from './model';

/** A link that searches for a function's name, for a tool that records no line of it. */
export const searchFor = (name: string): Link | undefined => {
  const word = /(\w+)\s*(\(|\[|$)/.exec(shortName(name))?.[1];
  return word === undefined || /^(\[|func@)/.test(name) ? undefined : { name: word };
};

export const linkTo = (source: Change['source']): Link | undefined =>
  typeof source === 'string' ? searchFor(source) : source;

/** The stacks of format 1 have names alone. */
export const hasOnlyNames = ({ selection }: Costs): boolean => selection.source.profile.files.length === 0;

export const linkOf = (costs: Costs, { places, function: { name } }: Call): Link | undefined =>
  costs.sourceOf(places) ?? (hasOnlyNames(costs) ? searchFor(name) : undefined);

/** For a CSV file. */
export const whereIs = (row: { file?: string; line?: number }): string | undefined =>
  row.file && `${row.file}:${row.line}`;
