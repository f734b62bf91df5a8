import assert from 'node:assert/strict';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { allowOwnScript } from '../../src/proxy/contentPolicy';
import { useProxies } from '../support/localProxy';
import { Visitor } from '../support/visitor';

const TAG = /<script src="\/\.remote-profiler\/frame\.js" nonce="\w+"><\/script>/;
const AS_FRAME = { headers: { 'sec-fetch-dest': 'iframe' } };

describe("the frame's script", () => {
  const start = useProxies();

  async function fetchFramed(body, headers = {}, viewer = 'frame', options = AS_FRAME) {
    const { proxy } = await start((_request, response) => {
      response.writeHead(200, { 'content-type': 'text/html', ...headers });
      for (const piece of [body].flat()) response.write(piece);
      response.end();
    });
    const response = await (await Visitor.enter(proxy.entryUrl(viewer))).fetch('/', options);
    return { ...response, marked: response.text.replace(TAG, '*') };
  }

  const pages = [
    '<!DOCTYPE html>\n<html lang=en>\n<HEAD>\n*<script>first()</script></head>',
    '\uFEFF<!-- <head> --><!doctype html>*<title>é漢</title>',
    '*Bare &amp; text',
  ];
  for (const page of pages) {
    it(`goes at the * of ${JSON.stringify(page)}`, async () =>
      assert.equal((await fetchFramed(page.replace('*', ''))).marked, page));
  }

  for (const [encoding, compress] of Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync })) {
    it(`gets into a page compressed with ${encoding}`, async () => {
      const body = compress('<head><title>t</title>');
      const { marked, headers } = await fetchFramed(body, {
        'content-encoding': encoding,
        'content-length': body.length,
      });
      assert.deepEqual([marked, headers['content-encoding']], ['<head>*<title>t</title>', undefined]);
    });
  }

  it('changes no other byte, however the page is cut up', async () => {
    const parts = [
      '<p a="&lt;">',
      '</p>',
      '<script>a<b&&"</p>"</script>',
      '<!-- c -->',
      '\r\n',
      '\xe9\xff',
      '&amp',
      ' ',
      '<svg><![CDATA[x]]></svg>',
      '<textarea><b></textarea>',
      '<pre>\n',
    ];
    const property = fc.asyncProperty(fc.array(fc.constantFrom(...parts)), fc.nat(60), async (chosen, cut) => {
      const page = Buffer.from(`<head><title>t</title>${chosen.join('')}`, 'latin1');
      const { bytes } = await fetchFramed([page.subarray(0, cut), page.subarray(cut)]);
      assert.equal(bytes.toString('latin1').replace(TAG, ''), page.toString('latin1'));
    });
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });

  it('stays out of tabs, fetches, downloads and other types', async () => {
    const untouched = [
      await fetchFramed('<p>', {}, 'tab'),
      await fetchFramed('<p>', {}, 'frame', { headers: { 'sec-fetch-dest': 'empty' } }),
      await fetchFramed('<p>', { 'content-disposition': 'attachment' }),
      await fetchFramed('<p>', { 'content-type': 'text/plain' }),
    ];
    assert.deepEqual(
      untouched.map(({ text }) => text),
      Array(4).fill('<p>'),
    );
  });

  const policies = {
    "default-src 'none'": "default-src 'none'; script-src OWN; connect-src OWN",
    "script-src 'unsafe-inline'": "script-src 'unsafe-inline' OWN",
    "script-src-elem 'nonce-a' 'strict-dynamic'": "script-src-elem 'nonce-a' 'strict-dynamic' 'nonce-N'",
    'img-src data:': 'img-src data:',
  };
  for (const [policy, expected] of Object.entries(policies)) {
    it(`is allowed, and nothing more, under ${policy}`, () =>
      assert.equal(allowOwnScript(policy, 'OWN', 'N'), expected));
  }
});
