import { getOrAdd } from '../base/collections';
import type { Frame, SymbolNames } from './tables';

/** The functions that GCC, Clang and Intel's compilers make of OpenMP regions. */
const REGION = /\._omp_fn\.\d|\.omp_outlined|\.DIR\.OMP\.PARALLEL|__par_(region|loop)/;
const FORTRAN_FILE = /\.f(or|tn|\d\d)?$/i;
/** How gfortran, Intel's compilers and Flang name a procedure of a module. */
const MODULE_PROCEDURES = [/^__([a-z]\w*?)_MOD_(\w+)/, /^([a-z]\w*?)_mp_(\w+)_$/, /^_QM([a-z\d_]+)P([a-z\d_]+)$/];

export const isRegion = ({ raw }: SymbolNames): boolean => REGION.test(raw);

function readable(text: string, { symbol, file }: Frame): string {
  const region = /\._omp_fn\.(\d+)/.exec(symbol.raw)?.[1];
  const base = region === undefined ? text : text.replace(/( \[clone )?\._omp_fn\..*/, '');
  const isFortran = FORTRAN_FILE.test(file?.path ?? '');
  const [, module, procedure] = MODULE_PROCEDURES.map((pattern) => pattern.exec(base)).find(Boolean) ?? [];
  const plain = base === 'MAIN__' ? 'main program' : isFortran ? base.replace(/(_|\.\d+)$/, '') : base;
  const name = module ? `${module}::${procedure}` : plain;
  return region === undefined ? name : `${name} [OpenMP region ${Number(region) + 1}]`;
}

/** A function has its parameters in its name only where another of its module would otherwise have the same. */
export function nameFunctions(frames: readonly Frame[]): (frame: Frame) => string {
  const names = new Map<SymbolNames, string>();
  const signatures = new Map<string, Set<string>>();
  const keyOf = ({ module, symbol }: Frame): string => `${module.name}\t${names.get(symbol)}`;
  // A frame with a file tells the language.
  for (const frame of [...frames.filter(({ file }) => file), ...frames]) {
    getOrAdd(names, frame.symbol, () => readable(frame.symbol.name, frame));
    // A debugger's bare name for an inlined function is no overload.
    if (frame.symbol.signature !== frame.symbol.raw)
      getOrAdd(signatures, keyOf(frame), () => new Set()).add(readable(frame.symbol.signature, frame));
  }
  return (frame) =>
    (signatures.get(keyOf(frame))?.size ?? 0) > 1
      ? readable(frame.symbol.signature, frame)
      : (names.get(frame.symbol) ?? frame.symbol.name);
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
