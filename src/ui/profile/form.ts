import * as vscode from 'vscode';
import type { Cluster } from '../../clusters/cluster';
import { profilers, shapeOf, specSchema } from '../../workflows/results/spec';
import { askText, choose } from '../quickInput';
import { COMMAND, DIRECTORY, fieldsFor, type Field } from './fields';

export type Draft = Readonly<Record<string, unknown>> & { readonly tool: string; readonly command: string };

const TITLE = 'Profile Program';

/** The fields of a new task, or undefined if the user backs out. With no `start`, it asks for the tool. */
export async function askForProfile(
  { name }: Cluster,
  start?: { tool: string; attach: true },
): Promise<Draft | undefined> {
  const tools = profilers.map(({ id, title }) => ({ label: title, tool: id }));
  const placeHolder = `The tool to profile with on ${name}`;
  const { tool } = start ?? (await choose(tools, { title: TITLE, placeHolder })) ?? {};
  const withCommand = tool === undefined ? undefined : await edit({ tool, ...start, command: '', cwd: '~' }, COMMAND);
  let draft = withCommand && (await edit(withCommand, DIRECTORY));

  while (draft) {
    const current: Draft = draft;
    const rows = fieldsFor(current.tool, start !== undefined).map((field) => ({
      label: field.label,
      description: shown(current, field),
      field,
    }));
    const go = { label: '$(play) Start', description: 'and save it as a task', field: undefined };
    const row = await choose([go, ...rows], {
      title: TITLE,
      placeHolder: 'Start, or choose an option to change',
    });
    if (!row?.field) return row && current;
    draft = (await edit(current, row.field)) ?? current;
  }
  return undefined;
}

function shown(draft: Draft, { name, show = String }: Field): string {
  return draft[name] === undefined ? '' : show(draft[name] as never);
}

async function edit(draft: Draft, field: Field): Promise<Draft | undefined> {
  const { name, ask, read = String } = field;
  const apply = (text: string): Draft => ({ ...draft, [name]: text.trim() === '' ? undefined : read(text.trim()) });
  const text =
    typeof ask === 'string'
      ? await askText({
          title: TITLE,
          prompt: ask,
          value: shown(draft, field),
          validateInput: (typed) => mistakeIn(apply(typed)),
        })
      : (
          await choose(
            ask.map((label) => ({ label })),
            { title: TITLE, placeHolder: field.label },
          )
        )?.label;
  return text === undefined ? undefined : apply(text);
}

function mistakeIn(draft: Draft): string | vscode.InputBoxValidationMessage | undefined {
  const { data, error } = specSchema.safeParse(draft);
  const launcher = data && shapeOf(data.command).bareLauncher;
  if (!launcher) return error?.issues[0]?.message;
  // Only the cluster can tell whether a script that it starts has the mark.
  const message = `This would profile ${launcher}. Write {profiler} just before your program, unless your own script has the mark.`;
  return { message, severity: vscode.InputBoxValidationSeverity.Warning };
}
