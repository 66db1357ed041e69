import { Readable } from 'node:stream';
import contentDisposition from 'content-disposition';

/** Whatever it holds, a browser saves it and never shows it, as a page among ours could act for whoever opens it. */
export function download(name: string, content: string | Uint8Array | AsyncIterable<Buffer>): Response {
  const body = Readable.toWeb(
    Readable.from(typeof content === 'string' || content instanceof Uint8Array ? [Buffer.from(content)] : content),
  );
  const headers = { 'content-type': 'application/octet-stream', 'content-disposition': contentDisposition(name) };
  return new Response(body as ConstructorParameters<typeof Response>[0], { headers });
}
