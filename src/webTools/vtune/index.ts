import { assignments, pathWord } from '../../base/shell';
import findVtuneSh from './find.sh';
import type { GuiTool } from '../guiTool';
import serverSh from '../server.sh';
import vtuneSh from './vtune.sh';

export interface VtuneOptions {
  readonly dataDirectory: string;
  /** This replaces the user's lasting passphrase, so only they may ask for it. */
  readonly resetPassphrase?: boolean;
  /** It then shows results and cannot start programs, which makes it fit for a login node. */
  readonly isViewer?: boolean;
  /** It then starts as for a new user, in a home of its own, and leaves the user's passphrase and results alone. */
  readonly isTrial?: boolean;
}

export function vtuneServer({
  dataDirectory,
  resetPassphrase = false,
  isViewer = false,
  isTrial = false,
}: VtuneOptions): GuiTool {
  return {
    id: isViewer ? 'vtune-viewer' : 'vtune',
    title: isViewer ? 'VTune viewer' : 'VTune',
    variant: dataDirectory,
    script: [
      `data_directory=${pathWord(dataDirectory)}`,
      assignments({
        reset_passphrase: resetPassphrase ? 'yes' : '',
        is_viewer: isViewer ? 'yes' : '',
        is_trial: isTrial ? 'yes' : '',
      }),
      serverSh,
      findVtuneSh,
      vtuneSh,
    ].join('\n'),
    needsRestart: resetPassphrase,
    hasLogin: true,
  };
}
