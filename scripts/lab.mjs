// `npm run lab -- COMMAND…` runs a command on the lab's laptop; with none, a shell.
import { debianSteps } from './lib/debian.mjs';
import { inLab, labObstacle } from './lib/lab.mjs';
import { npmStep, setUp } from './lib/setup.mjs';
import { statusOf } from './lib/system.mjs';

const obstacle = labObstacle();
if (obstacle) throw new Error(`Cannot start: ${obstacle}.`);

await setUp([npmStep(), ...debianSteps()]);
const command = process.argv.slice(2);
process.exitCode = statusOf(inLab(command.length > 0 ? command : ['bash']));
