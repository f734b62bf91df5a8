import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contributes } from '../../package.json';
import { mcpAgent } from '../support/agent';
import { BUILT_CLI } from '../support/cli';
import { assertKeepsRecorded, setOf, recorded } from '../support/released';

const assertKeepsNames = (kind, now) => assertKeepsRecorded('names', kind, now);

/** What a schema and those inside it promise, by paths such as `remoteProfiler.clusters[].presets.*.queue`. */
function fieldsOf(schema, path) {
  const { scope, minimum, required = [], items, properties, additionalProperties } = schema;
  const type = schema.anyOf ? setOf(schema.anyOf.map((each) => each.type)) : schema.type;
  const promises = { type, scope, minimum, default: schema.default, values: schema.enum && setOf(schema.enum) };
  return Object.assign(
    { [path]: { ...promises, required: properties && required.toSorted() } },
    items && fieldsOf(items, `${path}[]`),
    additionalProperties && fieldsOf(additionalProperties, `${path}.*`),
    ...Object.entries(properties ?? {}).map(([name, inner]) => fieldsOf(inner, `${path}.${name}`)),
  );
}

/** The options in a command's help, each with whether it takes a value, and its operands without their names. */
function usageOf(...command: string[]) {
  const [node, cli] = BUILT_CLI;
  const help = execFileSync(node, [cli, ...command, '--help'], { encoding: 'utf8' });
  const flags = [...help.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)( [<[])?/gm)].flatMap(([, names, value]) =>
    names.split(', ').map((name) => [name, value === ' <' ? 'value' : value ? 'optional value' : 'switch']),
  );
  const operands = /^Usage: .*/m
    .exec(help)[0]
    .replace('[options]', '')
    .match(/[<[].*?[>\]]/g);
  // One that was required may have become optional.
  const released = recorded('names').commandLine.commands[command[0]]?.operands.split(' ') ?? [];
  const asReleased = (operand, index) => (released[index] === `<${operand.slice(1, -1)}>` ? released[index] : operand);
  return {
    subcommands: help.match(/(?<=^ {2})(?!help )[a-z][a-z-]+/gm) ?? [],
    operands: (operands ?? [])
      .map((operand) => operand.replace(/[\w-]+/, 'x'))
      .map(asReleased)
      .join(' '),
    flags: Object.fromEntries(flags),
  };
}

describe('what users have in their key bindings, settings, tasks and scripts', () => {
  it('keeps each command, its place in the palette and its key', () => {
    const commands = contributes.commands.map(({ command }) => {
      const isIt = (entry) => entry.command === command;
      const isInPalette = contributes.menus.commandPalette.find(isIt)?.when !== 'false';
      return [command, { isInPalette, key: contributes.keybindings.find(isIt)?.key }];
    });
    assertKeepsNames('commands', Object.fromEntries(commands));
  });

  it('keeps each setting, and each field of a cluster and a preset', () => {
    const settings = [contributes.configuration].flat().flatMap(({ properties }) => Object.entries(properties));
    assertKeepsNames('settings', Object.assign({}, ...settings.map(([name, schema]) => fieldsOf(schema, name))));
  });

  it('keeps each field of a task', () => {
    assertKeepsNames(
      'tasks',
      Object.assign({}, ...contributes.taskDefinitions.map((task) => fieldsOf(task, task.type))),
    );
  });

  it("keeps each of the command line's commands, with its operands and flags", () => {
    const { subcommands, flags } = usageOf();
    const usages = subcommands.map((name) => {
      const { operands, flags } = usageOf(name);
      return [name, { operands, flags }];
    });
    assertKeepsNames('commandLine', { flags, commands: Object.fromEntries(usages) });
  });

  it("keeps each of the agents' tools and its input, in the editor and over MCP", async () => {
    const inputsOf = (tools) => Object.assign({}, ...tools.map(({ name, inputSchema }) => fieldsOf(inputSchema, name)));
    const { languageModelTools } = contributes;
    assertKeepsNames('editorTools', inputsOf(languageModelTools));
    assertKeepsNames('toolsInPrompts', setOf(languageModelTools.map(({ toolReferenceName }) => toolReferenceName)));
    const agent = await mcpAgent([]);
    const { tools } = await agent.client.listTools().finally(agent.close);
    assertKeepsNames('mcpTools', inputsOf(tools));
  });

  // config.test.ts keeps that page in step with the catalogue.
  it('keeps each problem code', () => {
    const page = readFileSync(join(__dirname, '../../docs/troubleshooting.md'), 'utf8');
    assertKeepsNames('problemCodes', setOf(page.match(/(?<=^\| `)[a-z-]+/gm)));
  });
});
