import { firstSentence } from './docTables.mjs';

/** The product checks these itself, after it has trimmed the text, and says more about them than an editor could. */
const LEFT_TO_THE_PRODUCT = ['$schema', 'pattern', 'minLength', 'maximum', 'propertyNames'];

function jsonSchema(z, schema) {
  const json = JSON.stringify(z.toJSONSchema(schema, { io: 'input' }));
  return JSON.parse(json, (key, value) =>
    LEFT_TO_THE_PRODUCT.includes(key) && typeof value?.markdownDescription !== 'string' ? undefined : value,
  );
}

function menusOf({ COMMANDS, commandId, SIDEBAR_VIEW, GUI_VIEW_TYPE }) {
  const entries = (itemsOf) =>
    Object.entries(COMMANDS).flatMap(([name, declaration]) =>
      itemsOf(declaration).map((item) => ({ command: commandId(name), ...item })),
    );
  const inSidebar = `view == ${SIDEBAR_VIEW}`;
  const onRow = (kind) => `${inSidebar} && viewItem =~ /^${kind.replace('.', '\\.')}(\\.|$)/`;
  return {
    'view/title': entries(({ sidebarTitle: group }) => (group ? [{ when: inSidebar, group }] : [])),
    'view/item/context': entries(({ rows = {} }) =>
      Object.entries(rows).flatMap(([kind, groups]) => groups.map((group) => ({ when: onRow(kind), group }))),
    ),
    'editor/title': entries(({ panelTitle: group }) =>
      group ? [{ when: `activeWebviewPanelId == ${GUI_VIEW_TYPE}`, group }] : [],
    ),
    commandPalette: entries(({ needsRow }) => (needsRow ? [{ when: 'false' }] : [])),
  };
}

function agentToolsOf({ AGENT_TOOLS, editorToolName, inputSchemaOf }) {
  return Object.entries(AGENT_TOOLS).map(([name, tool]) => ({
    name: editorToolName(name),
    displayName: `Remote Profiler: ${tool.title}`,
    modelDescription: tool.help,
    userDescription: firstSentence(tool.help),
    canBeReferencedInPrompt: true,
    toolReferenceName: `profiler_${name}`,
    when: 'isWorkspaceTrusted',
    inputSchema: inputSchemaOf(tool),
  }));
}

/** The text of package.json, with its commands, menus, keys, settings, task and agents' tools made anew. */
export function fillManifest(text, declarations) {
  const { z, COMMANDS, commandId, SETTINGS, settingId, TASK_TYPE, taskOptions, schemaOf } = declarations;
  const manifest = JSON.parse(text);
  const category = manifest.displayName;
  const commands = Object.entries(COMMANDS).map(([name, declaration]) => ({
    ...declaration,
    command: commandId(name),
  }));
  const settings = Object.entries(SETTINGS).map(([name, setting]) => [
    settingId(name),
    {
      scope: setting.isPerWorkspace ? 'window' : 'application',
      markdownDescription: setting.help,
      default: setting.default,
      ...jsonSchema(z, setting.schema),
    },
  ]);
  const { required, properties } = jsonSchema(z, schemaOf(taskOptions));

  Object.assign(manifest.contributes, {
    commands: commands.map(({ command, title, icon }) => ({ command, title, category, icon: icon && `$(${icon})` })),
    menus: menusOf(declarations),
    configuration: { title: category, properties: Object.fromEntries(settings) },
    keybindings: commands.flatMap(({ command, key, terminalKey }) =>
      [key && { key }, terminalKey].filter(Boolean).map((keys) => ({ command, ...keys })),
    ),
    taskDefinitions: [{ type: TASK_TYPE, required, properties }],
    languageModelTools: agentToolsOf(declarations),
  });
  return JSON.stringify(manifest, undefined, 2);
}
