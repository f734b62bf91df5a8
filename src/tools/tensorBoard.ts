import { pathWord } from '../base/shell';
import type { GuiTool } from './guiTool';
import { webTool } from './web';

export function tensorBoard(logDirectory: string): GuiTool {
  return webTool(`tensorboard --logdir ${pathWord(logDirectory)} --host 127.0.0.1 --port "$PORT"`, 'TensorBoard');
}
