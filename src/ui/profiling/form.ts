import * as vscode from 'vscode';
import type { Cluster } from '../../app/clusters/cluster';
import { bareLauncherIn } from '../../app/profiling/command';
import { formFields, launchOptions, readTask, TOOL_CHOICES } from '../../app/profiling/task';
import { choicesOf, fieldFromText, isMistake, plainHelp, type Option } from '../../base/option';
import { askText, choose, pickOne } from '../kit/quickInput';

export type Draft = Readonly<Record<string, unknown>> & { readonly tool: string; readonly command: string };

type Field = Option & { readonly name: string };

const TITLE = 'Profile Program';

/** The fields of a new task, or undefined if the user backs out. */
export async function askForProfile({ name }: Cluster, isAttaching: boolean): Promise<Draft | undefined> {
  const tools = TOOL_CHOICES.filter(({ canAttach }) => canAttach || !isAttaching).map(({ id, title }) => ({
    label: title,
    id,
  }));
  const placeHolder = `The tool to profile with on ${name}`;
  const tool = (await (isAttaching ? pickOne(tools, placeHolder) : choose(tools, { title: TITLE, placeHolder })))?.id;
  if (tool === undefined) return undefined;

  const fields = formFields(tool, isAttaching);
  let draft: Draft | undefined = {
    tool,
    ...(isAttaching && { attach: true }),
    command: '',
    cwd: launchOptions.cwd.default,
  };
  // The command and its directory.
  for (const field of fields.slice(0, 2)) draft &&= await edit(draft, field);
  while (draft) {
    const current: Draft = draft;
    const rows = fields.map((field) => ({ label: field.label ?? '', description: shown(current[field.name]), field }));
    const go = { label: '$(play) Start', description: 'and save it as a task', field: undefined };
    const row = await choose([go, ...rows], { title: TITLE, placeHolder: 'Start, or choose an option to change' });
    if (!row?.field) return row && current;
    draft = (await edit(current, row.field)) ?? current;
  }
  return undefined;
}

/** As the user would type it. */
function shown(value: unknown): string {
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
        value: shown(draft[field.name]),
        validateInput: (typed) => mistakeIn(apply(typed)),
      });
  return text === undefined ? undefined : apply(text);
}

function mistakeIn(draft: Draft): string | vscode.InputBoxValidationMessage | undefined {
  const task = readTask(draft);
  if (isMistake(task)) return task.detail;
  const launcher = bareLauncherIn(task.command);
  if (!launcher) return undefined;
  // Only the cluster can tell whether a script that it starts has the mark.
  const message = `This would profile ${launcher}. Write {profiler} just before your program, unless your own script has the mark.`;
  return { message, severity: vscode.InputBoxValidationSeverity.Warning };
}
