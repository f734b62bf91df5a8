// What the user has chosen in a result's view, and what the page draws for it. All of it is text, and never markup.
import type { Activity } from '../places';
import type { SourceLine } from '../summary';

export interface ViewState {
  /** An empty tab or metric means the default. */
  readonly tab: string;
  readonly metric: string;
  readonly search: string;
  /** In seconds from the first rank's start. */
  readonly range: readonly [from: number, to: number] | null;
  /** As they are typed, such as 0-3,7. */
  readonly ranks: string;
  readonly threads: readonly number[];
  readonly sort: { readonly column: string; readonly isAscending: boolean } | null;
  /** How many folded rows have been asked for, by the id of their table or their parent. */
  readonly extraRows: Readonly<Record<string, number>>;
  /** The calls that the user has opened or closed, by id. The others are open along the hot path. */
  readonly open: Readonly<Record<string, boolean>>;
  /** The id of the call that fills the flame graph. */
  readonly zoom: string;
}

export const NO_FILTER = { range: null, ranks: '', threads: [] } as const;

export const isFiltered = ({ range, ranks, threads }: ViewState): boolean =>
  range !== null || ranks !== '' || threads.length > 0;

export const FIRST_STATE: ViewState = {
  ...NO_FILTER,
  tab: '',
  metric: '',
  search: '',
  sort: null,
  extraRows: {},
  open: {},
  zoom: '',
};

export type Choice = Partial<ViewState>;

export const withChoice = (state: ViewState, choice: Choice): ViewState => ({
  ...state,
  // Another tab has other columns.
  ...(choice.tab !== undefined && { sort: null }),
  ...choice,
  extraRows: { ...state.extraRows, ...choice.extraRows },
  open: { ...state.open, ...choice.open },
});

/** A line or, where the tool has recorded none for a function, its name to search for. */
export type Link = SourceLine | { readonly name: string };

export interface View {
  readonly state: ViewState;
  readonly answer: Answer;
  readonly timeline: Timeline | undefined;
  readonly metrics: readonly Option[];
  readonly tabs: readonly Option[];
  readonly content: Grid | FlameGraph | undefined;
}

/** Positions are in parts of its width and height, from the bottom left. */
export interface Chart {
  readonly title: string;
  /** The value at its top. */
  readonly top: string;
  readonly dots: readonly Dot[];
  /** A dashed line. */
  readonly guide: readonly Pick<Dot, 'x' | 'y'>[];
}

export interface Dot {
  readonly x: number;
  readonly y: number;
  readonly range?: readonly [low: number, high: number];
  readonly label: string;
  /** What the axis says under it. */
  readonly tick?: string;
  /** The path of a result. */
  readonly opens: string | undefined;
  readonly role?: 'shown' | 'baseline' | undefined;
}

export interface Option {
  readonly id: string;
  readonly title: string;
  readonly isChosen: boolean;
}

export type GpuActivity = 'kernels' | 'copies' | 'ranges' | 'idle';

export interface Answer {
  readonly breakdown:
    | {
        readonly caption: string;
        readonly parts: readonly { activity: Activity | GpuActivity; name: string; share: number; figures: string }[];
      }
    | undefined;
  readonly findings: readonly Statement[];
  /** Further findings, and what the profile lacks. */
  readonly notes: readonly Statement[];
}

export interface Statement {
  readonly text: string;
  readonly link?: { readonly label: string; readonly to: Link };
}

export interface Timeline {
  readonly seconds: number;
  /** The part that fills its width, where a range zooms in and does not filter the tabs. */
  readonly zoom?: readonly [from: number, to: number];
  readonly lanes: readonly TimelineLane[];
  readonly hasRanks: boolean;
  /** Why the typed ranks pick nothing. */
  readonly ranksMistake: string | undefined;
}

export interface TimelineLane {
  readonly label: string;
  /** Its activities in words. */
  readonly description: string;
  /** Undefined while no lane of its kind is picked. */
  readonly isPicked: boolean | undefined;
  readonly onPick: Choice | undefined;
  /** From the back to the front, each with the height that it reaches in each bucket, in percent. */
  readonly layers: readonly { readonly activity: Activity | GpuActivity; readonly heights: readonly number[] }[];
  readonly bars?: readonly Bar[];
}

/** An event, or several short ones. Its position is in parts of the lane's width. */
export interface Bar {
  readonly activity: GpuActivity;
  readonly left: number;
  readonly width: number;
  /** The part of its time that its events fill. */
  readonly height: number;
  readonly name: string;
  readonly figures: string;
}

export interface Grid {
  readonly kind: 'table' | 'tree' | 'prose';
  readonly caption: string;
  readonly columns: readonly { heading: string; order?: 'ascending' | 'descending'; onSort?: Choice }[];
  readonly rows: readonly GridRow[];
  readonly chart?: Chart | undefined;
}

export interface GridRow {
  readonly id: string;
  readonly name: string;
  readonly detail?: string | undefined;
  /** The length of its bar, from 0 to 1. */
  readonly share: number;
  /** Those after its name. */
  readonly cells: readonly string[];
  /** Choosing it follows the link, opens the result at that path, or else makes the choice. */
  readonly link?: Link | undefined;
  readonly opens?: string | undefined;
  readonly onChoose?: Choice | undefined;
  readonly isFolded?: boolean;
  // Only a tree's rows have these, and a leaf has no `isOpen`.
  readonly depth?: number;
  readonly isOpen?: boolean | undefined;
  readonly isHot?: boolean;
}

export interface FlameGraph {
  readonly kind: 'flameGraph';
  readonly caption: string;
  /** Each comes before its callees. */
  readonly frames: readonly FlameFrame[];
}

export interface FlameFrame {
  readonly id: string;
  readonly name: string;
  readonly figures: string;
  readonly depth: number;
  /** In parts of the graph's width. */
  readonly left: number;
  readonly width: number;
  readonly activity: Activity | undefined;
  readonly isMatch: boolean;
  /** Only beside a baseline. */
  readonly trend?: 'faster' | 'slower' | 'same' | undefined;
  readonly link: Link | undefined;
}
