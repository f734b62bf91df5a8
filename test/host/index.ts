import Mocha from 'mocha';

/** VS Code calls this inside its extension host. */
export async function run() {
  const mocha = new Mocha({ timeout: 30_000, color: false, failZero: true });
  // The suite is in this bundle rather than in files of its own, so describe and it are defined by hand.
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  await import('./suite');
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures) throw new Error(`${failures} failed`);
}
