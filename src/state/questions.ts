import { join } from 'node:path';
import { readTextFile } from '../system/decode.ts';
import { exists } from '../system/entries.ts';
import { NeedsPerson } from '../system/errors.ts';
import { hashOf } from '../system/hash.ts';
import { oneLine } from '../system/text.ts';
import { answerFileOf, parseAnswerFile, renderAnswerFile, resolveAnswer } from './answer-file.ts';
import type { Decision, Question } from './record.ts';
import type { AnySession } from './session.ts';

const SAFEST_ASSUMPTION = 'Take the safest usual reading, and say which one that is.';

/** The person at a terminal. */
export interface Prompter {
  ask(question: Omit<Question, 'id'>): Promise<string>;
  show(text: string): void;
  /** Opens the file in their editor, and returns when they have closed it. */
  edit(file: string): Promise<void>;
}

export interface OpenQuestion {
  question: string;
  detail?: string;
  options: string[];
  assumption?: string | null;
}

interface Choice<Key extends string> {
  question: string;
  detail?: string;
  options: Partial<Record<Key, string>>;
  /** What `--auto` takes. */
  auto: NoInfer<Key>;
}

export class Unanswered extends NeedsPerson {
  constructor(
    readonly questions: readonly Question[],
    file: string,
  ) {
    super(
      `Waiting for your answer:\n${questions.map(({ text }) => `  ${oneLine(text, 400)}`).join('\n')}`,
      `Answer in ${file}, then run \`angry-ralph resume\`. With --auto, the safest usual answer is taken.`,
    );
  }
}

/**
 * Every question goes through here: it is asked in the terminal, answered by `--auto`, or written to a file before exit
 * code 3. `key` identifies the place in the run that asks, so that the answer is matched to it after a restart.
 */
export class Questions {
  constructor(
    private readonly session: AnySession,
    private readonly auto: boolean,
    /** Absent without a terminal, and with `--auto`. */
    readonly person?: Prompter,
  ) {}

  /** The file in which the user answers when there is no terminal. */
  get file(): string {
    return this.session.documents.placeOf(answerFileOf(this.session.record.kind));
  }

  /** Loads the answers given since the run stopped, in the answer file or through `reply`. */
  collectAnswers(replyTo: (id: string) => string | undefined): void {
    const { location, record } = this.session;
    if (record.openQuestions.length === 0) return;
    const file = join(location.root, this.file);
    const written = parseAnswerFile(exists(file) ? readTextFile(file, { label: 'answer file', mayBeEmpty: true }) : '');
    for (const { id } of record.openQuestions) {
      const answer = replyTo(id) ?? written[id];
      if (answer !== undefined) record.answers[id] = answer;
    }
  }

  /** Makes the answer file show the questions that are open now. */
  publish(): void {
    const { documents, record } = this.session;
    if (record.openQuestions.length > 0) this.session.writeDocument(this.file, renderAnswerFile(record.openQuestions));
    else if (documents.paths.includes(this.file)) documents.remove(this.file);
  }

  /** Asks one question at a time, and records the decisions for every later step. */
  async ask(key: string, open: readonly OpenQuestion[]): Promise<Decision[]> {
    const questions = open.map((question) => this.identify(key, question));
    const answers = await this.answer(questions);
    return open.flatMap((question, index) => {
      const answer = answers[index];
      return answer === undefined
        ? this.assume([question])
        : this.decide({ question: question.question, answer, assumed: false });
    });
  }

  assume(open: readonly OpenQuestion[]): Decision[] {
    return open.map(({ question, assumption, options }) =>
      this.decide({ question, answer: assumption || options[0] || SAFEST_ASSUMPTION, assumed: true }),
    );
  }

  async choose<Key extends string>(key: string, choice: Choice<Key>): Promise<Key> {
    const options = Object.values<string | undefined>(choice.options).filter((label) => label !== undefined);
    const question = this.identify(key, { ...choice, options, assumption: choice.options[choice.auto] });
    const [answer] = await this.answer([{ ...question, isChoice: true }]);
    const keys = Object.keys(choice.options) as Key[];
    return keys.find((option) => answer !== undefined && choice.options[option] === answer) ?? choice.auto;
  }

  /** Records a question that `--auto` cannot answer. The user may fix the cause instead of answering. */
  leaveOpen(key: string, open: OpenQuestion): void {
    this.session.record.openQuestions.push(this.identify(key, open));
  }

  /** The answer to a question that was left open, if one was given. */
  takeAnswer(key: string, open: OpenQuestion): Decision | undefined {
    const question = this.identify(key, open);
    const answer = this.storedAnswer(question);
    delete this.session.record.answers[question.id];
    return answer === undefined ? undefined : this.decide({ question: question.text, answer, assumed: false });
  }

  /** An undefined answer means that the default should be assumed. */
  private async answer(questions: Question[]): Promise<(string | undefined)[]> {
    const { record } = this.session;
    const unanswered = questions.filter((question) => this.storedAnswer(question) === undefined);
    if (unanswered.length > 0 && !this.person && !this.auto) {
      for (const { id, text } of unanswered.filter((question) => question.id in record.answers)) {
        this.session.notice(
          'warning',
          `"${record.answers[id]}" is not one of the options for: ${text} Give its number.`,
        );
      }
      record.openQuestions.push(...unanswered);
      throw new Unanswered(unanswered, this.file);
    }
    for (const question of unanswered) {
      if (!this.person) break;
      record.answers[question.id] = await this.person.ask(question);
      this.session.save();
    }
    const answers = questions.map((question) => this.storedAnswer(question));
    for (const { id } of questions) delete record.answers[id];
    return answers;
  }

  private storedAnswer(question: Question): string | undefined {
    return resolveAnswer(question, this.session.record.answers[question.id] ?? '');
  }

  private decide(decision: Decision): Decision {
    const { record } = this.session;
    const isSame = ({ question, answer }: Decision) => question === decision.question && answer === decision.answer;
    if (!record.decisions.some(isSame)) record.decisions.push(decision);
    this.session.emit({ type: 'question_answered', ...decision });
    return decision;
  }

  private identify(key: string, { question, detail, options, assumption }: OpenQuestion): Question {
    const hash = hashOf([this.session.record.id, key, question].join('\0'), 8);
    return { id: `q-${hash}`, text: question, detail, options, assumption: assumption || undefined };
  }
}
