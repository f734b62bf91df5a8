// What each call stack means: whose code it is in, which of the user's lines led there, and whether it waits.
import { getOrAdd } from '../base/collections';
import { isRegion, mpiCallIn, nameFunctions } from './names';
import { ownFilesOf } from './ownCode';
import { textOf } from './readTables';
import { FOLDED, SECONDS, UNKNOWN, type Frame, type Module, type Profile, type Run, type SourceFile } from './tables';

export const ACTIVITIES = ['own', 'libraries', 'mpi', 'openmp', 'kernel', 'blocked', 'preempted', 'unseen'] as const;
export type Activity = (typeof ACTIVITIES)[number];

export const KERNEL = '[kernel]';

interface Unsampled {
  readonly activity: Activity;
  readonly frame: Frame;
}

/** Time that was worked out, and not sampled, is put in a function of its own under the stack where it was spent. */
const UNSAMPLED = new Map(
  (['kernel', 'blocked', 'preempted', 'unseen'] as const).map((activity): [string, Unsampled] => {
    const name = `[${activity === 'preempted' ? 'pre-empted' : activity}]`;
    const module = { path: '', name, state: 'plain', isProgram: false, isInImage: false };
    const symbol = { raw: name, name, signature: name };
    return [activity, { activity, frame: { index: -1, module, symbol, file: undefined, line: 0, isInlined: false } }];
  }),
);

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
interface Key {
  /** Its position in `Places.functions` or `Places.lines`. */
  readonly index: number;
  places: Place[];
  /** The cached value of `searchTextOf`. */
  searchText?: string;
}

export interface FunctionKey extends Key {
  readonly name: string;
  readonly symbol: string;
  readonly module: string;
}

export interface LineKey extends Key {
  readonly file: SourceFile;
  readonly line: number;
}

/** A call stack, with what it means. Its `frame` is the innermost one. */
export interface Place {
  /** Its position in `Places.all`, which is always after its parent's. */
  readonly index: number;
  readonly parent: Place | undefined;
  readonly frame: Frame;
  readonly function: FunctionKey;
  /** For an inlined frame, the nearest caller that is not inlined. */
  readonly symbol: Place | undefined;
  readonly isOwn: boolean;
  /** The line of the innermost frame in the user's code, and the function outside that code which it has called. */
  readonly line: LineKey | undefined;
  readonly spentIn: string | undefined;
  readonly mpiCall: string | undefined;
  /** Inside MPI, it moves or combines data, and so does not wait. */
  readonly isMpiWork: boolean;
  readonly isInOpenMp: boolean;
  /** The outermost OpenMP region. */
  readonly region: Place | undefined;
  /** The stack reaches the start of its thread, and so was not cut short. */
  readonly isWhole: boolean;
  /** Its function, or its line, is further up the stack too. A total counts only the outermost. */
  readonly repeatsFunction: boolean;
  readonly repeatsLine: boolean;
  readonly isSampled: boolean;
  readonly isInKernel: boolean;
  /** What time here is spent on. The kernel's work for MPI or OpenMP counts as theirs. */
  readonly activity: Activity;
  /** It spins for other ranks or threads, unless it is in MPI and its rank is the only one. */
  readonly isWaiting: boolean;
}

/** What a module's name tells, and its functions. */
interface Library {
  readonly isC: boolean;
  readonly isMpi: boolean;
  readonly isOpenMp: boolean;
  readonly isKernel: boolean;
  readonly functions: Map<string, FunctionKey>;
}

export const sourceLineOf = ({ file, line }: LineKey): { file: string; line: number } => ({ file: file.path, line });

export const isOnCpu = ({ isSampled, isInKernel }: Place): boolean => isSampled || isInKernel;

export const symbolOf = (place: Place): Place => place.symbol ?? place;

/** The text that a search looks through, in lower case. */
export function searchTextOf(key: FunctionKey | LineKey): string {
  return (key.searchText ??= (
    'name' in key ? `${key.name} ${key.module}` : `${key.file.path}:${key.line} ${textOf(key.file, key.line).text}`
  ).toLowerCase());
}

/** Most keys have one place only, and pushing to an empty array makes room for many. */
function addPlace(key: Key, place: Place): void {
  if (key.places.length === 0) key.places = [place];
  else key.places.push(place);
}

function isAnyOf(innermost: Place | undefined, isIt: (place: Place) => boolean): boolean {
  for (let place = innermost; place; place = place.parent) if (isIt(place)) return true;
  return false;
}

export class Places {
  /** Each stack's place is at the stack's index. The places of time that was not sampled follow those. */
  readonly all: Place[] = [];
  readonly functions: FunctionKey[] = [];
  readonly lines: LineKey[] = [];
  readonly ownFiles: ReadonlySet<SourceFile>;
  private readonly libraries = new Map<string, Library>();
  private readonly linesByFile = new Map<string, Map<number, LineKey>>();
  private readonly columns = new Map<unknown, Int32Array>();
  private readonly names: readonly string[];
  /** For each activity that is not sampled, its place under each stack. */
  private readonly unsampled = new Map<Activity, Map<number, Place>>();

  constructor(
    private readonly profile: Profile,
    vendored: readonly string[],
  ) {
    this.names = nameFunctions(profile.frames);
    this.ownFiles = ownFilesOf(profile, vendored);
    for (const { parent, frame } of profile.stacks) this.enter(parent && this.all[parent.index], frame);
  }

  /** The index of each sample's place. */
  ofSamples({ samples }: Run): Int32Array {
    const kinds = this.profile.metrics.map(({ name, unit }) => (unit === SECONDS ? UNSAMPLED.get(name) : undefined));
    const places = samples.stack.slice();
    for (let index = 0; index < places.length; index++) {
      const stack = places[index] ?? -1;
      const kind = kinds[samples.metric[index] ?? 0] ?? (stack < 0 ? UNSAMPLED.get('kernel') : undefined);
      if (kind) places[index] = this.unsampledUnder(stack, kind).index;
    }
    return places;
  }

  /** The value of `numberOf` for each place. It is cached, since a loop over numbers is much quicker than one over places. */
  column(numberOf: (place: Place) => number): Int32Array {
    return getOrAdd(this.columns, numberOf, () => new Int32Array(this.all.map(numberOf)));
  }

  hasModule(name: string): boolean {
    return this.libraries.has(name);
  }

  private unsampledUnder(stack: number, { activity, frame }: Unsampled): Place {
    const known = getOrAdd(this.unsampled, activity, () => new Map<number, Place>());
    return getOrAdd(known, stack, () => this.enter(this.all[stack], frame, activity));
  }

  private libraryOf({ name }: Module): Library {
    return getOrAdd(this.libraries, name, () => ({
      isC: C_LIBRARY.test(name),
      isMpi: MPI_MODULE.test(name),
      isOpenMp: OPENMP_MODULE.test(name),
      isKernel: KERNEL_MODULE.test(name),
      functions: new Map(),
    }));
  }

  private functionOf(frame: Frame, { functions }: Library): FunctionKey {
    const name = this.names[frame.index] ?? frame.symbol.name;
    return getOrAdd(functions, name, () => {
      const key = {
        index: this.functions.length,
        places: [],
        name,
        module: frame.module.name,
        symbol: frame.symbol.raw,
      };
      this.functions.push(key);
      return key;
    });
  }

  private lineOf({ file, line }: Frame): LineKey | undefined {
    if (!file || line <= 0) return undefined;
    const lines = getOrAdd(this.linesByFile, file.path, () => new Map<number, LineKey>());
    return getOrAdd(lines, line, () => {
      const key = { index: this.lines.length, places: [], file, line };
      this.lines.push(key);
      return key;
    });
  }

  private enter(parent: Place | undefined, frame: Frame, unsampled?: Activity): Place {
    const { module, symbol, file, isInlined } = frame;
    const library = this.libraryOf(module);
    const key = this.functionOf(frame, library);
    const isOwn = file !== undefined && this.ownFiles.has(file);
    const isFolded = symbol.raw === FOLDED;
    const isPassedThrough = isInlined || isFolded || library.isC || unsampled !== undefined;
    const isMpi = library.isMpi || parent?.mpiCall !== undefined;
    const outerCall = parent?.mpiCall === 'MPI' ? undefined : parent?.mpiCall;
    const mpiCall = isOwn ? undefined : (outerCall ?? mpiCallIn(symbol) ?? (isMpi ? 'MPI' : undefined));
    const isMpiWork =
      mpiCall !== undefined && (parent?.isMpiWork === true || LOCAL_CALL.test(mpiCall) || MPI_WORK.test(symbol.raw));
    const isInOpenMp =
      library.isOpenMp || OPENMP_SYMBOL.test(symbol.raw) || (isPassedThrough && parent?.isInOpenMp === true);
    const isPolling = unsampled ? parent?.isWaiting === true : !parent && library.isC && POLLING.test(symbol.raw);
    const callee = symbol.raw === UNKNOWN ? module.name || UNKNOWN : key.name;
    // What was folded below the user's line may have been more of the user's code.
    const line = isOwn ? this.lineOf(frame) : isFolded && parent?.isOwn ? undefined : parent?.line;

    const place: { -readonly [Field in keyof Place]: Place[Field] } = {
      index: this.all.length,
      parent,
      frame,
      function: key,
      symbol: isInlined && parent ? symbolOf(parent) : undefined,
      isOwn,
      line,
      spentIn: isOwn ? undefined : (mpiCall ?? parent?.spentIn ?? callee),
      mpiCall,
      isMpiWork,
      isInOpenMp,
      region: parent?.region,
      // A C library without symbols still shows that the stack has ended in it.
      isWhole:
        parent?.isWhole === true ||
        FIRST_FUNCTION.test(symbol.raw) ||
        (parent !== undefined && !parent.parent && this.libraryOf(parent.frame.module).isC),
      repeatsFunction: key.places.length > 0 && isAnyOf(parent, (caller) => caller.function === key),
      repeatsLine: line !== undefined && line.places.length > 0 && isAnyOf(parent, (caller) => caller.line === line),
      isSampled: !unsampled,
      isInKernel: unsampled ? unsampled === 'kernel' : library.isKernel,
      activity: 'own',
      isWaiting: mpiCall === undefined ? isInOpenMp || isPolling : !isMpiWork,
    };
    if (!place.region && isRegion(symbol)) place.region = place;
    place.activity = unsampled && unsampled !== 'kernel' ? unsampled : activityOnCpu(place);
    this.all.push(place);
    addPlace(key, place);
    if (line) addPlace(line, place);
    return place;
  }
}

function activityOnCpu(place: Place): Activity {
  if (place.mpiCall !== undefined) return 'mpi';
  if (place.isInOpenMp) return 'openmp';
  if (place.isInKernel) return 'kernel';
  const { isOwn, frame } = symbolOf(place);
  const isBareProgram = frame.module.isProgram && frame.module.state !== 'lines';
  return place.isOwn || isOwn || isBareProgram ? 'own' : 'libraries';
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
