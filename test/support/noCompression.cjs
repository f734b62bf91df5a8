// code-server gzips its 16 MB script for each new browser, which on loopback only costs time, and has no option against that.
const { createRequire } = require('node:module');

// Its other processes and threads inherit the flag that loads this file.
if (/entry(\.js)?$/.test(process.argv[1])) {
  const compression = createRequire(process.argv[1]).resolve('compression');
  require.cache[compression] = { loaded: true, exports: () => (_request, _response, next) => next() };
}
