import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { bareLauncherIn } from '../../app/profiling/command';
import { suggestBuild, suggestDirectory, suggestTool } from '../../app/profiling/suggestions';
import { formFields, launchOptions, readTask, TOOL_CHOICES } from '../../app/profiling/task';
import { choicesOf, fieldFromText, isMistake, plainHelp, type Option } from '../../base/option';
import { askText, choose, pickOne } from '../kit/quickInput';
import { isOnThisComputer } from '../kit/workspaceFiles';

export type Draft = Readonly<Record<string, unknown>> & { readonly tool: string; readonly command: string };

type Field = Option & { readonly name: string };

const TITLE = 'Profile Program';

const fieldNamed = (name: keyof typeof launchOptions): Field => ({ ...launchOptions[name], name });

/** The fields of a new task, or undefined if the user backs out. It goes on from `earlier` answers, if there are any. */
export async function askForProfile(
  cluster: Cluster,
  folder: vscode.WorkspaceFolder | undefined,
  isAttaching: boolean,
  earlier?: Draft,
): Promise<Draft | undefined> {
  let draft = earlier ?? (await askFirstQuestions(cluster, folder, isAttaching));
  while (draft) {
    const current: Draft = draft;
    const fields = formFields(current.tool, isAttaching);
    const rows = fields.map((field) => ({
      label: field.label ?? '',
      description: asTyped(current[field.name]),
      field,
    }));
    const go = { label: '$(play) Start', description: 'and save it as a task', field: undefined };
    const row = await choose([go, ...rows], { title: TITLE, placeHolder: 'Start, or choose an option to change' });
    if (!row?.field) return row && current;

    const edited =
      row.field.name === 'sync' ? await editSync(current, cluster, folder) : await edit(current, row.field);
    draft = edited ?? current;
  }
  return undefined;
}

async function askFirstQuestions(
  cluster: Cluster,
  folder: vscode.WorkspaceFolder | undefined,
  isAttaching: boolean,
): Promise<Draft | undefined> {
  const tools = TOOL_CHOICES.filter(({ canAttach }) => canAttach || !isAttaching).map(({ id, title }) => ({
    label: title,
    id,
  }));
  const placeHolder = `The tool to profile with on ${cluster.name}`;
  const tool = (await (isAttaching ? pickOne(tools, placeHolder) : choose(tools, { title: TITLE, placeHolder })))?.id;
  if (tool === undefined) return undefined;

  const blank = { tool, ...(isAttaching && { attach: true }), command: '', cwd: launchOptions.cwd.default };
  let draft = await edit(blank, fieldNamed('command'));
  draft &&= await offerBetterTool(draft);
  if (draft && !isAttaching && isOnThisComputer(folder)) draft = await editSync(draft, cluster, folder);
  return draft && !draft.sync ? edit(draft, fieldNamed('cwd')) : draft;
}

async function offerBetterTool(draft: Draft): Promise<Draft | undefined> {
  const better = suggestTool(draft.tool, draft.command);
  if (!better) return draft;
  const chosen = TOOL_CHOICES.find(({ id }) => id === draft.tool)?.title ?? draft.tool;
  const choices = [
    { label: `Use ${better.title}`, detail: better.reason, tool: better.id },
    { label: `Keep ${chosen}`, tool: draft.tool },
  ];
  const choice = await choose(choices, { title: TITLE, placeHolder: `${better.title} suits this command better` });
  return choice && { ...draft, tool: choice.tool };
}

/** If the user chooses to sync, it goes on to ask for the directory on the cluster and for the build command. */
async function editSync(
  draft: Draft,
  { name }: Cluster,
  folder: vscode.WorkspaceFolder | undefined,
): Promise<Draft | undefined> {
  if (!isOnThisComputer(folder)) return edit(draft, fieldNamed('sync'));
  const choices = [
    { label: `$(cloud-upload) Sync ${folder.name}`, description: 'Send its changed files before each run', sync: true },
    { label: '$(server) Do not sync', description: `The program is on ${name} already`, sync: undefined },
  ];
  const choice = await choose(choices, { title: TITLE, placeHolder: 'Where the sources are' });
  if (!choice?.sync) return choice && { ...draft, sync: undefined };

  const { fsPath } = folder.uri;
  const cwd = draft.cwd === undefined || draft.cwd === launchOptions.cwd.default ? suggestDirectory(fsPath) : draft.cwd;
  const placed = await edit({ ...draft, cwd, sync: true }, fieldNamed('cwd'));
  return placed && edit({ ...placed, build: placed.build ?? suggestBuild(fsPath) }, fieldNamed('build'));
}

/** A field's value, as the user would type it. */
function asTyped(value: unknown): string {
  if (Array.isArray(value)) return value.join();
  if (typeof value === 'object' && value !== null)
    return Object.entries(value)
      .map((pair) => pair.join('='))
      .join(' ');
  if (typeof value === 'string') return value;
  return value === undefined ? '' : JSON.stringify(value);
}

async function edit(draft: Draft, field: Field): Promise<Draft | undefined> {
  const apply = (text: string): Draft => ({ ...draft, [field.name]: fieldFromText(field, text) });
  const choices = choicesOf(field)?.map((label) => ({ label }));
  const text = choices
    ? (await choose(choices, { title: TITLE, placeHolder: field.label ?? '' }))?.label
    : await askText({
        title: TITLE,
        prompt: plainHelp(field),
        value: asTyped(draft[field.name]),
        validateInput: (typed) => mistakeIn(apply(typed)),
      });
  return text === undefined ? undefined : apply(text);
}

function mistakeIn(draft: Draft): string | vscode.InputBoxValidationMessage | undefined {
  const task = readTask(draft);
  if (isMistake(task)) return task.detail;
  const launcher = bareLauncherIn(task.command);
  if (!launcher) return undefined;
  // This is only a warning, since the launcher may start a script of the user's that has the mark.
  const message = `This would profile ${launcher}. Write {profiler} just before your program, unless your own script has the mark.`;
  return { message, severity: vscode.InputBoxValidationSeverity.Warning };
}
