import assert from 'node:assert/strict';
import { anonymise } from '../../src/app/diagnosis/report';
import { describeCookies, describeFrameHeaders, describeReadyLine } from '../../src/app/diagnosis/serverChecks';

const names = new Map([
  ['alpha', '‹cluster›'],
  ['jo', '‹user›'],
  ['C:\\Users\\Jo Ann', '‹path›'],
]);

describe("a diagnosis's report", () => {
  const cases = {
    'jo@alpha → jo@login.alpha.example:2222': '‹user›@‹cluster› → ‹user›@‹host›:2222',
    'door, on the way to alpha, refused your login as guest.':
      '‹host›, on the way to ‹cluster›, refused your login as ‹user›.',
    "tried C:\\Users\\Jo Ann\\.ssh\\work, the agent's key Jo's laptop, ~/.ssh/id":
      "tried ‹path›, the agent's key ‹comment›, ‹path›",
    'connect EHOSTUNREACH 192.0.2.7:22 or 2001:db8::7': 'connect EHOSTUNREACH ‹address›:22 or ‹address›',
    'relay --token=abc123 saw SHA256:AbC+d/e': 'relay --token=… saw ‹fingerprint›',
    'job 2025.1.0 in 12 ms, at 10:20:30': 'job 2025.1.0 in 12 ms, at 10:20:30',
  };
  for (const [text, expected] of Object.entries(cases)) {
    it(`turns "${text}" into "${expected}"`, () => assert.equal(anonymise(text, names), expected));
  }
});

describe("the facts about VTune's server", () => {
  it('keep their shape, and lose names and secrets', () => {
    assert.equal(
      describeReadyLine(
        '[cn01.site.example] Serving GUI at \x1b[36mhttps://cn01.site.example:4242?one-time-token=abc\x1b[39m\nCERT',
      ),
      'Serving GUI at https://‹host›:‹port›?one-time-token=…',
    );
    assert.equal(
      describeCookies([{ 'set-cookie': ['a.sid=abc; Domain=site.example; Secure'] }]),
      'a.sid=…; Domain=‹host›; Secure',
    );
    assert.equal(
      describeFrameHeaders([
        { 'content-security-policy': "script-src 'nonce-abc'; connect-src wss://cn01:4242 *.site.example" },
      ]),
      "content-security-policy: script-src 'nonce-…'; connect-src ‹host› ‹host›",
    );
  });
});

it("a report leaves out the server's name in a job's id", () =>
  assert.equal(
    anonymise('Job 16.alpha-pbs01.site has ended: job 7.', new Map([['a', 'b']])),
    'Job 16 has ended: job 7.',
  ));
