export { listAliases } from '../ssh/aliases';
