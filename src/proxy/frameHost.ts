import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod/mini';
import type { FrameHost } from '../base/environment';
import { OWN_PATH } from './guard';
import { FRAME_SCRIPT_PATH } from './inject';
import { sendOwn } from './pages';

const dialogSchema = z.object({
  kind: z.enum(['alert', 'confirm', 'prompt']),
  message: z.string(),
  suggestion: z.optional(z.string()),
});

/** Dialogs come over HTTP because a synchronous request is the only way for a page to stand still. */
export async function answerFrame(
  request: IncomingMessage,
  response: ServerResponse,
  host: FrameHost | undefined,
): Promise<void> {
  if (request.url === FRAME_SCRIPT_PATH) {
    sendOwn(response, 200, 'text/javascript', (await host?.script()) ?? '');
  } else if (host && request.method === 'POST' && request.url === `${OWN_PATH}dialog`) {
    const answer = await host.showDialog(dialogSchema.parse(await json(request)));
    sendOwn(response, 200, 'application/json', JSON.stringify(answer));
  } else {
    sendOwn(response, 404, 'text/plain', 'Not found');
  }
}
