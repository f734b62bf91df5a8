import { getOrAdd } from '../base/collections';
import type { Frame, SymbolNames } from './tables';

/** The functions that GCC, Clang and Intel's compilers make of OpenMP regions. */
const REGION = /\._omp_fn\.\d|\.omp_outlined|\.DIR\.OMP\.PARALLEL|__par_(region|loop)/;
const FORTRAN_FILE = /\.f(or|tn|\d\d)?$/i;
/** How gfortran, Intel's compilers and Flang name a procedure of a module. */
const MODULE_PROCEDURES = [/^__([a-z]\w*?)_MOD_(\w+)/, /^([a-z]\w*?)_mp_(\w+)_$/, /^_QM([a-z\d_]+)P([a-z\d_]+)$/];

export const isMain = ({ raw }: SymbolNames): boolean => raw === 'main' || raw === 'MAIN__' || raw === '_QQmain';
export const isRegion = ({ raw }: SymbolNames): boolean => REGION.test(raw);

function readable(text: string, { symbol, file }: Frame): string {
  const region = /\._omp_fn\.(\d+)/.exec(symbol.raw)?.[1];
  const base = region === undefined ? text : text.replace(/( \[clone )?\._omp_fn\..*/, '');
  const isFortran = FORTRAN_FILE.test(file?.path ?? '');
  const match = base.includes('_') ? MODULE_PROCEDURES.find((pattern) => pattern.test(base))?.exec(base) : undefined;
  const plain = base === 'MAIN__' ? 'main program' : isFortran ? base.replace(/(_|\.\d+)$/, '') : base;
  const name = match ? `${match[1]}::${match[2]}` : plain;
  return region === undefined ? name : `${name} [OpenMP region ${Number(region) + 1}]`;
}

/** The frames of one name in one module. */
interface Namesakes {
  readonly name: string;
  /** The first that has a signature. */
  signed?: Frame;
  isOverloaded?: boolean;
}

/** The name of each frame's function. A name has its parameters only if its module has an overload of it. */
export function nameFunctions(frames: readonly Frame[]): string[] {
  const names = new Map<SymbolNames, string>();
  // A frame with a file tells the language.
  for (const frame of frames)
    if (frame.file && !names.has(frame.symbol)) names.set(frame.symbol, readable(frame.symbol.name, frame));
  const signatureOf = (frame: Frame): string => readable(frame.symbol.signature, frame);

  const modules = new Map<string, Map<string, Namesakes>>();
  const groups = frames.map((frame) => {
    const { module, symbol } = frame;
    const name = names.get(symbol) ?? readable(symbol.name, frame);
    const inModule = getOrAdd(modules, module.name, () => new Map<string, Namesakes>());
    const group = getOrAdd(inModule, name, (): Namesakes => ({ name }));
    // A debugger's bare name for an inlined function is no overload.
    if (symbol.signature === symbol.raw) return group;
    group.signed ??= frame;
    group.isOverloaded ||= group.signed.symbol !== symbol && signatureOf(group.signed) !== signatureOf(frame);
    return group;
  });
  return frames.map((frame, index) => (groups[index]?.isOverloaded ? signatureOf(frame) : (groups[index]?.name ?? '')));
}

/** "MPI_Allreduce", for any of its names in C and Fortran. */
export function mpiCallIn({ raw }: SymbolNames): string | undefined {
  const [, call] =
    /^(?:P?MPI_|p?mpi_(?=\w+_$)|ompi_(?=\w+_f(?:08)?$))([a-zA-Z]\w*?)(?:_f|_f08|_f08ts)?_*$/.exec(raw) ?? [];
  return call && `MPI_${call.charAt(0).toUpperCase()}${call.slice(1).toLowerCase()}`;
}

/** Without template arguments and a symbol's version, for where there is little room. */
export function shortName(name: string): string {
  const shorter = name.replace(/(?<!operator<?)<[^<>]*>|@.*/g, '');
  return shorter === name || shorter === '' ? name : shortName(shorter);
}
