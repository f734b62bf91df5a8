export const firstSentence = (text) => text.replace(/(?<=\.) .*/, '');

const code = (text) => `\`${text}\``;
const meaningOf = ({ help, see }) => (see ? `${help} See ${see}.` : help);

const table = (headings, rows) =>
  [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function optionTable(options) {
  const defaultOf = ({ isRequired, default: value, whenUnset = '' }) =>
    isRequired ? 'required' : value === undefined ? whenUnset : code(value);
  const rows = Object.entries(options).map(([name, option]) => [
    code(name),
    option.flag ? code(option.flag.split(' ')[0]) : '',
    meaningOf(option),
    defaultOf(option),
  ]);
  return table(['Field', 'Flag', 'Meaning', 'Default'], rows);
}

const shortcut = (key) => key.replace(/\b\w/g, (letter) => letter.toUpperCase());

function commandRow({ title, help, needsRow, key, terminalKey }) {
  return [
    title,
    [
      help,
      needsRow && 'It is only on rows of the sidebar.',
      key && `Its key is ${shortcut(key)}.`,
      terminalKey && `${shortcut(terminalKey.key)}, or ${shortcut(terminalKey.mac)} on macOS, works in a terminal too.`,
    ]
      .filter(Boolean)
      .join(' '),
  ];
}

/** A page of the docs, with each table between `<!-- generated: NAME -->` and `<!-- end -->` made anew. */
export function fillTables(text, { AGENT_TOOLS, COMMANDS, SETTINGS, settingId, clusterOptions, taskOptions }) {
  const tables = {
    commands: table(['Command', 'What it does'], Object.values(COMMANDS).map(commandRow)),
    settings: table(
      ['Setting', 'Meaning', 'Default'],
      Object.entries(SETTINGS).map(([name, setting]) => [
        code(settingId(name)),
        meaningOf(setting),
        typeof setting.default === 'object' ? 'empty' : code(setting.default),
      ]),
    ),
    'agent tools': table(
      ['Tool', 'Input', 'What it does'],
      Object.entries(AGENT_TOOLS).map(([name, { input, help }]) => [
        code(name),
        Object.keys(input).map(code).join(', '),
        firstSentence(help),
      ]),
    ),
    'cluster fields': optionTable(clusterOptions),
    'task fields': optionTable(taskOptions),
  };
  return text.replace(/(<!-- generated: (.+) -->)[^]*?(<!-- end -->)/g, (_all, start, name, end) => {
    if (!tables[name]) throw new Error(`There is no table "${name}"`);
    return `${start}\n\n${tables[name]}\n\n${end}`;
  });
}
