// Runs in a thread of its own.
import { parentPort, workerData } from 'node:worker_threads';
import { parseKey } from './parseKey';

const { pem, passphrase } = workerData as { pem: string; passphrase: string };
parentPort?.postMessage(parseKey(pem, passphrase));
