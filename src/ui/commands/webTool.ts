import * as vscode from 'vscode';
import { tensorBoard, webTool, type GuiTool } from '../../workflows/tools';
import { askText, choose } from '../quickInput';
import { readWebTools } from '../settings';
import { pickCluster, placementOf, type Services, type Target } from './target';

const TITLE = 'Open Web Tool';

interface Choice extends vscode.QuickPickItem {
  choose(): GuiTool | Promise<GuiTool | undefined>;
}

export async function openWebTool(services: Services, target: Target): Promise<void> {
  const cluster = await pickCluster(services, target, 'Cluster to run the tool on');
  if (!cluster) return;

  const choices: Choice[] = [
    ...readWebTools().map(({ name, command }) => ({
      label: name,
      description: command,
      choose: () => webTool(command, name),
    })),
    { label: 'TensorBoard', description: 'asks for a log directory', choose: askForTensorBoard },
    { label: '$(terminal) Another command…', alwaysShow: true, choose: askForCommand },
  ];
  const choice = await choose(choices, {
    title: TITLE,
    placeHolder: `Tool to run on ${cluster.name}`,
  });
  const tool = await choice?.choose();
  if (tool) await (await services.guis.open(cluster, tool, placementOf(target)))?.show();
}

async function ask(options: vscode.InputBoxOptions): Promise<string | undefined> {
  const typed = await askText({ title: TITLE, ...options });
  return typed?.trim();
}

async function askForTensorBoard(): Promise<GuiTool | undefined> {
  const directory = await ask({ prompt: 'The log directory on the cluster', value: '~/runs' });
  return directory ? tensorBoard(directory) : undefined;
}

async function askForCommand(): Promise<GuiTool | undefined> {
  const command = await ask({
    prompt: 'A shell command that serves a page at the port in $PORT',
    placeHolder: 'jupyter lab --no-browser --port $PORT',
  });
  return command ? webTool(command) : undefined;
}
