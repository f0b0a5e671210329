import { color, DefaultRenderer, Listr, ListrLogger, ListrTaskState, ProcessOutput, Spinner } from 'listr2';
import type { Row } from './rows.ts';

type Task = ConstructorParameters<typeof DefaultRenderer>[0][number];

const FRAME_MS = 125;
const STATES: Record<Row['state'], ListrTaskState> = {
  waiting: ListrTaskState.WAITING,
  running: ListrTaskState.STARTED,
  done: ListrTaskState.COMPLETED,
  failed: ListrTaskState.FAILED,
  held: ListrTaskState.SKIPPED,
};

/** Draws on stderr, and does not hijack stdout or stderr as listr2 normally would. */
class StderrOutput extends ProcessOutput {
  override get stdout() {
    return process.stderr;
  }
  override hijack(): void {}
  override release(): void {}
}

/** Draws rows with listr2. Its tasks run nothing, and only mirror the rows. */
export class Screen {
  private readonly spinner = new Spinner();
  private readonly shown: Task[] = [];
  private readonly tasks = new Map<string, Task>();
  private readonly renderer: DefaultRenderer;

  private constructor(private readonly frame: () => Row | undefined) {
    const logger = new ListrLogger<never>({ useIcons: true, processOutput: new StderrOutput() });
    const options = {
      logger,
      spinner: this.spinner,
      clearOutput: true,
      collapseSubtasks: false,
      formatOutput: 'truncate',
    } as const;
    this.renderer = new DefaultRenderer(this.shown, options, newList([]).events);
  }

  static async open(frame: () => Row | undefined): Promise<Screen> {
    const screen = new Screen(frame);
    await screen.renderer.render();
    screen.spinner.stop();
    return screen;
  }

  show(): void {
    this.draw();
    this.spinner.start(() => this.draw(), FRAME_MS);
  }

  /** Clears the view and brings the cursor back, so that something else can use the terminal. */
  hide(): void {
    this.renderer.end();
  }

  /** The view as text, to be left behind. */
  snapshot(): string {
    return this.mirror() ? `${this.renderer.create()}\n` : '';
  }

  private draw(): void {
    if (this.mirror()) this.renderer.update();
  }

  private mirror(): boolean {
    const root = this.frame();
    if (root) this.shown[0] = this.taskFor(root, '');
    return root !== undefined;
  }

  private taskFor({ state, title, note, detail, children }: Row, place: string): Task {
    const text = `${title}${note ? ` ${color.dim(note)}` : ''}${detail ? `\n${color.dim(detail)}` : ''}`;
    // listr2 draws a closed task once and for all, so a row that closes or changes afterwards needs a new one.
    const isOpen = state === 'running' || state === 'waiting';
    const key = `${place}/${isOpen ? '' : `${state} ${text}`}`;
    const task = this.tasks.get(key) ?? (newList([text]).tasks[0] as Task);
    this.tasks.set(key, task);
    task.isEnabled = () => true;
    task.title = text;
    task.state = STATES[state];
    task.subtasks = children.map((child, index) => this.taskFor(child, `${place}/${index}`));
    return task;
  }
}

function newList(titles: string[]) {
  const tasks = titles.map((title) => ({ title, task: () => undefined }));
  return new Listr<unknown, 'default', 'default'>(tasks, { exitOnError: false, registerSignalListeners: false });
}
