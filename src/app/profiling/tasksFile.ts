// Reads, searches and extends the text of a tasks.json, which is the user's: it has their comments, layout and other tasks.
import type { Node, ParseError } from 'jsonc-parser';
import { jsonc } from '../../base/libraries';
import { Problem } from '../../base/problem';

export type TaskEntry = Readonly<Record<string, unknown>>;

/** Text to put in at an offset. */
export interface Insertion {
  readonly offset: number;
  readonly text: string;
}

const VERSION = '2.0.0';

/** `file` names it in a problem. The root is undefined where there are only comments, or nothing. */
function parse(text: string, file: string): { root: Node | undefined; tasks: Node | undefined } {
  const { parseTree, findNodeAtLocation, printParseErrorCode } = jsonc();
  const broken = (offset: number, detail: string): Problem =>
    new Problem('tasks-file-broken', { place: file, line: text.slice(0, offset).split('\n').length, detail });

  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first)
    throw broken(
      first.offset,
      printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase(),
    );
  if (root && root.type !== 'object') throw broken(root.offset, 'an object expected');
  const tasks = root && findNodeAtLocation(root, ['tasks']);
  if (tasks && tasks.type !== 'array') throw broken(tasks.offset, 'a list of tasks expected');
  return { root, tasks };
}

export function tasksIn(text: string, file: string): TaskEntry[] {
  const objects = parse(text, file).tasks?.children?.filter(({ type }) => type === 'object') ?? [];
  return objects.map((node) => JSON.parse(JSON.stringify(jsonc().getNodeValue(node))) as TaskEntry);
}

/**
 * Where the value of a task's field is written. For a field that the task lacks, it is its label. The text may also be
 * a workspace's file, and may have mistakes.
 */
export function findInTask(
  text: string,
  label: string,
  field = 'label',
): { offset: number; length: number } | undefined {
  const { parseTree, findNodeAtLocation } = jsonc();
  const root = parseTree(text);
  const tasks = root && (findNodeAtLocation(root, ['tasks', 'tasks']) ?? findNodeAtLocation(root, ['tasks']));
  const task = tasks?.children?.findLast((each) => findNodeAtLocation(each, ['label'])?.value === label);
  // A mistake inside a field is named by its path, such as "ranks.0".
  const [name = ''] = field.split('.');
  return task && (findNodeAtLocation(task, [name]) ?? findNodeAtLocation(task, ['label']));
}

/**
 * What adds a task at the end, in the order of the offsets. The library's own `modify` lays out the neighbouring
 * lines anew, and parts the last task from a comment after it.
 */
export function insertionsToAppend(text: string, file: string, task: TaskEntry): Insertion[] {
  const { root, tasks } = parse(text, file);
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const json = (value: unknown): string => JSON.stringify(value, undefined, step);

  function append(container: Node, item: string, depth: number): Insertion[] {
    const last = container.children?.at(-1);
    const [lastEnd, closing] = [last ? last.offset + last.length : 0, container.offset + container.length - 1];
    const needsComma = last && !jsonc().stripComments(text.slice(lastEnd, closing)).includes(',');
    const offset = text.slice(0, closing).trimEnd().length;
    const lines = `\n${item}`.replaceAll('\n', newline + step.repeat(depth));
    const ending = text.slice(offset, closing).includes('\n') ? '' : newline + step.repeat(depth - 1);
    return [...(needsComma ? [{ offset: lastEnd, text: ',' }] : []), { offset, text: lines + ending }];
  }

  if (tasks) return append(tasks, json(task), 2);
  if (root) {
    const version = jsonc().findNodeAtLocation(root, ['version']) ? '' : `"version": "${VERSION}",\n`;
    return append(root, `${version}"tasks": ${json([task])}`, 1);
  }
  const whole = `${/[^\n\uFEFF]$/.test(text) ? '\n' : ''}${json({ version: VERSION, tasks: [task] })}\n`;
  return [{ offset: text.length, text: whole.replaceAll('\n', newline) }];
}
