import * as vscode from 'vscode';
import type { FrontEnd } from '../../app/frontEnd';
import type { Reading } from '../../app/results/report';
import { readSetting, settingId, SETTINGS, type Setting, type SettingsSource } from '../../app/settings';
import { abortable } from '../../base/abort';
import type { Logger, Prompter } from '../../base/environment';
import { withoutLinks } from '../../base/text';
import { confirm, inform, withProgress } from './notifications';
import { showProblem } from './problems';
import { askText, untilAborted } from './quickInput';

export const editorPrompter: Prompter = {
  ask({ place, text, isSecret }, signal) {
    const options = { title: `Log in to ${place}`, prompt: withoutLinks(text), password: isSecret };
    return untilAborted(signal, (token) => askText(options, token));
  },

  confirm: ({ place, text, yes }, signal) => abortable(confirm(place, text, yes), signal),
};

export const editorFrontEnd = (log: Logger): FrontEnd => ({
  withProgress,
  confirm,
  inform,
  showProblem: (error, cluster) => showProblem(error, log, cluster),
});

export const editorSettings: SettingsSource = {
  get(name) {
    const configuration = vscode.workspace.getConfiguration();
    const setting: Setting = SETTINGS[name];
    if (setting.isPerWorkspace) return configuration.get(settingId(name));
    return configuration.inspect(settingId(name))?.globalValue ?? setting.default;
  },
  set: (name, value) =>
    vscode.workspace.getConfiguration().update(settingId(name), value, vscode.ConfigurationTarget.Global),
  onDidChange: (name, listener) =>
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration(settingId(name))) listener();
    }),
};

/** The options for reading a result, from the user's settings. */
export const readingWith = (signal: AbortSignal): Reading => ({
  signal,
  vendored: readSetting(editorSettings, 'vendoredCode'),
});
