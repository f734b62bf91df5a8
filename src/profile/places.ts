// What each call stack means: whose code it is in, which of the user's lines led there, and whether it waits.
import { getOrAdd } from '../base/collections';
import { isRegion, mpiCallIn, nameFunctions } from './names';
import { ownFilesOf } from './ownCode';
import { FOLDED, UNKNOWN, type Frame, type Profile, type Sample, type SourceFile, type Stack } from './tables';

export const ACTIVITIES = ['own', 'libraries', 'mpi', 'openmp', 'kernel', 'blocked', 'preempted', 'unseen'] as const;
export type Activity = (typeof ACTIVITIES)[number];

const MPI_MODULE = /^(lib(mpi|mca_|open-pal|open-rte|uc[mpst][._]|fabric|psm|pmi)|mca_)/;
const OPENMP_MODULE = /^lib(gomp|iomp|omp[.-]|nvomp|craymp)/;
const OPENMP_SYMBOL = /^(__kmp|GOMP_|gomp_)/;
const C_LIBRARY = /^(lib(c|pthread)[.-]|ld-|\[vdso)/;
const KERNEL_MODULE = /^\[(?!vdso|unknown|heap|stack|anon)|\.ko(\.\w+)?$|^vmlinux/;
const FIRST_FUNCTION = /^(main|MAIN__|_start|start_thread|__libc_start_\w+)\b/;
/** Calls that need no other rank. */
const LOCAL_CALL =
  /^MPI_(Pack|Unpack|Type_|Reduce_local|Comm_(rank|size)|Group_|Get_(count|address)|Wtime|Alloc_mem|File_)/;
/** Inside MPI, the functions that move or combine data. */
const MPI_WORK =
  /mem(cpy|move|set)|pack(?!et)|convertor|yaksa|yaksu|typerep|segment|localcopy|process_vm_|^ompi_op_|^MPIR_(SUM|MAX|MIN|PROD)/i;
/** With no callers known, time in these is taken for a runtime that spins on them. */
const POLLING = /poll|sched_yield|asynccancel/;

/** One object stands for each function and each line. */
export interface FunctionKey {
  readonly name: string;
  readonly symbol: string;
  readonly module: string;
}

export interface LineKey {
  readonly file: SourceFile;
  readonly line: number;
}

export interface Place {
  readonly parent: Place | undefined;
  readonly frame: Frame;
  readonly function: FunctionKey;
  /** The innermost frame that is not inlined. */
  readonly symbol: Place | undefined;
  readonly isOwn: boolean;
  /** The line of the innermost frame in the user's code, and the function outside that code which it has called. */
  readonly line: LineKey | undefined;
  readonly spentIn: string | undefined;
  readonly mpiCall: string | undefined;
  readonly isMpiWork: boolean;
  readonly isInOpenMp: boolean;
  /** The outermost OpenMP region. */
  readonly region: Place | undefined;
  /** It reaches the start of its thread. */
  readonly isWhole: boolean;
}

export const isOpenMpRuntime = ({ module, symbol }: Frame): boolean =>
  OPENMP_MODULE.test(module.name) || OPENMP_SYMBOL.test(symbol.raw);

export const symbolOf = (place: Place): Place => place.symbol ?? place;

export class Places {
  private readonly places = new Map<Stack, Place>();
  private readonly functions = new Map<string, FunctionKey>();
  private readonly functionsByFrame = new Map<Frame, FunctionKey>();
  private readonly lines = new Map<string, LineKey>();
  private readonly nameOf: (frame: Frame) => string;
  readonly ownFiles: ReadonlySet<SourceFile>;

  constructor(profile: Profile, vendored: readonly string[]) {
    this.nameOf = nameFunctions(profile.frames);
    this.ownFiles = ownFilesOf(profile, vendored);
  }

  of(stack: Stack | undefined): Place | undefined {
    if (!stack) return undefined;
    return this.places.get(stack) ?? getOrAdd(this.places, stack, () => this.enter(this.of(stack.parent), stack.frame));
  }

  private functionOf(frame: Frame): FunctionKey {
    return getOrAdd(this.functionsByFrame, frame, () => {
      const [name, module] = [this.nameOf(frame), frame.module.name];
      return getOrAdd(this.functions, `${module}\t${name}`, () => ({ name, module, symbol: frame.symbol.raw }));
    });
  }

  private lineOf({ file, line }: Frame): LineKey | undefined {
    return file && line > 0 ? getOrAdd(this.lines, `${line} ${file.path}`, () => ({ file, line })) : undefined;
  }

  private enter(parent: Place | undefined, frame: Frame): Place {
    const { module, symbol, file, isInlined } = frame;
    const key = this.functionOf(frame);
    const isOwn = file !== undefined && this.ownFiles.has(file);
    const isFolded = symbol.raw === FOLDED;
    const isPassedThrough = isInlined || isFolded || C_LIBRARY.test(module.name);
    const isMpi = MPI_MODULE.test(module.name) || parent?.mpiCall !== undefined;
    const outerCall = parent?.mpiCall === 'MPI' ? undefined : parent?.mpiCall;
    const mpiCall = isOwn ? undefined : (outerCall ?? mpiCallIn(symbol) ?? (isMpi ? 'MPI' : undefined));
    const callee = symbol.raw === UNKNOWN ? module.name || UNKNOWN : key.name;
    const isRuntime = isOpenMpRuntime(frame);

    const place: { -readonly [Field in keyof Place]: Place[Field] } = {
      parent,
      frame,
      function: key,
      symbol: isInlined && parent ? symbolOf(parent) : undefined,
      isOwn,
      // What was folded below the user's line may have been more of the user's code.
      line: isOwn ? this.lineOf(frame) : isFolded && parent?.isOwn ? undefined : parent?.line,
      spentIn: isOwn ? undefined : (mpiCall ?? parent?.spentIn ?? callee),
      mpiCall,
      isMpiWork:
        mpiCall !== undefined && (parent?.isMpiWork === true || LOCAL_CALL.test(mpiCall) || MPI_WORK.test(symbol.raw)),
      isInOpenMp: isRuntime || (isPassedThrough && parent?.isInOpenMp === true),
      region: parent?.region,
      // A C library without symbols still shows that the stack has ended in it.
      isWhole:
        parent?.isWhole === true ||
        FIRST_FUNCTION.test(symbol.raw) ||
        (parent !== undefined && !parent.parent && C_LIBRARY.test(parent.frame.module.name)),
    };
    if (!place.region && isRegion(symbol)) place.region = place;
    return place;
  }
}

/** The library that runs a thread whose whole stack has nothing of the program's. */
export function libraryThreadOf(place: Place): string | undefined {
  if (place.line || !place.isWhole) return undefined;
  let library: string | undefined;
  for (let each: Place | undefined = place; each; each = each.parent) {
    const { name, isProgram } = each.frame.module;
    if (isProgram || each.isOwn) return undefined;
    if (name && !C_LIBRARY.test(name)) library = name;
  }
  return library;
}

export const isInKernel = ({ metric }: Sample, place: Place | undefined): boolean =>
  metric.name === 'kernel' || (place !== undefined && KERNEL_MODULE.test(place.frame.module.name));

/** What a sample of time was spent on. The kernel's work for MPI or OpenMP counts as theirs. */
export function activityOf(sample: Sample, place: Place | undefined): Activity {
  const { name } = sample.metric;
  if (name === 'blocked' || name === 'preempted' || name === 'unseen') return name;
  if (place?.mpiCall !== undefined) return 'mpi';
  if (place?.isInOpenMp) return 'openmp';
  if (!place || isInKernel(sample, place)) return 'kernel';
  const { isOwn, frame } = symbolOf(place);
  const isBareProgram = frame.module.isProgram && frame.module.state !== 'lines';
  return place.isOwn || isOwn || isBareProgram ? 'own' : 'libraries';
}

/** `size` is the number of ranks, if that is known. */
export function isWaiting(place: Place | undefined, size: number): boolean {
  if (!place) return false;
  if (place.mpiCall !== undefined) return size !== 1 && !place.isMpiWork;
  const { module, symbol } = place.frame;
  return place.isInOpenMp || (!place.parent && C_LIBRARY.test(module.name) && POLLING.test(symbol.raw));
}
