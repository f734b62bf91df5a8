import { assignments } from '../../base/shell';
import sourceTextAwk from '../collection/sourceText.awk';
import foldAwk from './fold.awk';
import mergeAwk from './merge.awk';
import rankAwk from './rank.awk';
import sourcesAwk from './sources.awk';
import sourcesSh from './sources.sh';
import tablesSh from './tables.sh';

/** For a profiler that has call stacks: the steps that make a rank's tables, and merge those of all ranks. */
export const TABLES_PART =
  assignments({ rank_awk: foldAwk + rankAwk, merge_awk: mergeAwk, sources_awk: sourceTextAwk + sourcesAwk }) +
  tablesSh +
  sourcesSh;
