import { readFile } from 'node:fs/promises';

/** As for OpenSSH, a file that is missing or unreadable is as good as empty. */
export const readText = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
