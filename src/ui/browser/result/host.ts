import type { Choice, Link } from '../../../profile/view/model';
import type { ResultAction } from '../../results/messages';

/** What stands behind the page. An exported page has no editor, and so only chooses. */
export interface Host {
  readonly choose: (choice: Choice) => void;
  readonly follow?: (link: Link) => void;
  readonly act?: (action: ResultAction) => void;
}
