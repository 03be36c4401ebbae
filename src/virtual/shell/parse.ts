/** The grammar of the device's `sh`, as far as people send it through adb. */

export type Part =
  | { type: "text" | "variable"; value: string; quoted: boolean }
  | { type: "output"; script: Script; quoted: boolean };

export type Word = Part[];

export interface Redirect {
  fd: number;
  operator: string;
  target: Word;
}

export type Node =
  & { redirects: Redirect[] }
  & (
    | { type: "simple"; words: Word[] }
    | { type: "group"; body: Script; subshell: boolean }
    | { type: "if"; condition: Script; then: Script; otherwise: Script }
    | { type: "while"; condition: Script; body: Script; until: boolean }
    | { type: "for"; name: string; words: Word[]; body: Script }
  );

export interface Pipeline {
  /** How it is joined to the pipeline before it. */
  after?: string;
  negated: boolean;
  nodes: Node[];
}

export type Script = { pipelines: Pipeline[]; background: boolean }[];

export class ShellSyntaxError extends Error {}

const DEEPEST = 40;
const keyword = (names: string) => new RegExp(`(?:${names})(?=[\\s;&|()<>]|$)`, "y");
const CLOSER = keyword("then|elif|else|fi|do|done|\\}");
const OPENER = keyword("if|while|until|for|\\{");

export function parseScript(source: string, depth = 0): Script {
  return new Parser(source, depth).whole();
}

class Parser {
  #at = 0;

  constructor(private readonly source: string, private depth: number) {}

  whole(): Script {
    const script = this.#script();
    if (this.#at < this.source.length) this.#unexpected();
    return script;
  }

  #unexpected(): never {
    const next = this.source[this.#at];
    throw new ShellSyntaxError(
      next ? `syntax error: unexpected '${next}'` : "syntax error: unexpected EOF",
    );
  }

  /** Takes what the sticky pattern matches here. */
  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.source)?.[0];
    this.#at += text?.length ?? 0;
    return text;
  }

  /** The same, after blanks and a comment. */
  #token(pattern: RegExp): string | undefined {
    this.#take(/(?:[ \t]|\\\n)*(?:#[^\n]*)?/y);
    return this.#take(pattern);
  }

  #sees(pattern: RegExp): boolean {
    const text = this.#token(pattern);
    this.#at -= text?.length ?? 0;
    return text !== undefined;
  }

  #expect(pattern: RegExp): string {
    return this.#token(pattern) ?? this.#unexpected();
  }

  #skipLineEnds(): void {
    while (this.#token(/\n/y));
  }

  #script(): Script {
    if (++this.depth > DEEPEST) throw new ShellSyntaxError("syntax error: nested too deeply");
    const script: Script = [];
    for (this.#skipLineEnds(); !this.#sees(/\)|$/y) && !this.#sees(CLOSER); this.#skipLineEnds()) {
      const pipelines = [this.#pipeline()];
      for (let after; (after = this.#token(/&&|\|\|/y));) pipelines.push(this.#pipeline(after));
      const end = this.#token(/[;&\n]/y);
      script.push({ pipelines, background: end === "&" });
      if (!end) break;
    }
    this.depth--;
    return script;
  }

  #scriptUntil(closer: RegExp): Script {
    const script = this.#script();
    this.#expect(closer);
    return script;
  }

  #pipeline(after?: string): Pipeline {
    this.#skipLineEnds();
    const negated = Boolean(this.#token(/!(?=\s)/y));
    const nodes = [this.#node()];
    while (this.#token(/\|(?!\|)/y)) nodes.push(this.#node());
    return { after, negated, nodes };
  }

  #node(): Node {
    const opener = this.#token(/\(/y) ?? this.#token(OPENER);
    if (opener) {
      const node = this.#compound(opener);
      while (this.#redirect(node.redirects));
      return node;
    }
    const words: Word[] = [];
    const redirects: Redirect[] = [];
    for (;;) {
      if (this.#redirect(redirects)) continue;
      const word = this.#word();
      if (!word) break;
      words.push(word);
    }
    if (words.length + redirects.length === 0) this.#unexpected();
    return { type: "simple", words, redirects };
  }

  #compound(opener: string): Node {
    const redirects: Redirect[] = [];
    if (opener === "(" || opener === "{") {
      const body = this.#scriptUntil(opener === "(" ? /\)/y : /\}/y);
      return { type: "group", body, subshell: opener === "(", redirects };
    }
    if (opener === "if") {
      const condition = this.#scriptUntil(/then/y);
      const then = this.#script();
      const next = this.#expect(/elif|else|fi/y);
      const otherwise = next === "else" ? this.#scriptUntil(/fi/y) : [];
      if (next === "elif") {
        otherwise.push({
          pipelines: [{ negated: false, nodes: [this.#compound("if")] }],
          background: false,
        });
      }
      return { type: "if", condition, then, otherwise, redirects };
    }
    if (opener === "for") {
      const name = this.#expect(/\w+/y);
      const words: Word[] = [];
      this.#expect(keyword("in"));
      for (let word; (word = this.#word());) words.push(word);
      this.#expect(/[;\n]\s*do/y);
      return { type: "for", name, words, body: this.#scriptUntil(/done/y), redirects };
    }
    const condition = this.#scriptUntil(keyword("do"));
    const body = this.#scriptUntil(/done/y);
    return { type: "while", condition, body, until: opener === "until", redirects };
  }

  #redirect(redirects: Redirect[]): boolean {
    const [, fd, operator] = /(\d?)(.+)/.exec(this.#token(/\d?(?:>>|>&|>|<)/y) ?? "") ?? [];
    if (!operator) return false;
    const target = this.#word() ?? this.#unexpected();
    redirects.push({ fd: Number(fd || (operator === "<" ? 0 : 1)), operator, target });
    return true;
  }

  #word(): Word | null {
    if (!this.#sees(/[^ \t\n;&|()<>]/y)) return null;
    const word: Word = [];
    if (this.#take(/~(?=[/ \t\n;&|()<>]|$)/y)) {
      word.push({ type: "variable", value: "HOME", quoted: true });
    }
    for (let text;;) {
      if ((text = this.#take(/[^ \t\n;&|()<>'"\\$`]+/y))) word.push(literal(text, false));
      else if ((text = this.#take(/\\.?/suy))) {
        word.push(literal(text.slice(1).replace("\n", ""), true));
      } else if ((text = this.#take(/'[^']*'/y))) word.push(literal(text.slice(1, -1), true));
      else if (this.#take(/"/y)) word.push(...this.#doubleQuoted());
      else if (this.#take(/'/y)) throw new ShellSyntaxError("no closing quote");
      else if (/[$`]/.test(this.source[this.#at] ?? "")) word.push(this.#expansion(false));
      else return word;
    }
  }

  #doubleQuoted(): Word {
    const word = [literal("", true)];
    for (let text; !this.#take(/"/y);) {
      if (this.#at >= this.source.length) throw new ShellSyntaxError("no closing quote");
      if ((text = this.#take(/\\[$`"\\\n]/y))) word.push(literal(text[1].replace("\n", ""), true));
      else if ((text = this.#take(/[^"\\$`]+|\\/y))) word.push(literal(text, true));
      else word.push(this.#expansion(true));
    }
    return word;
  }

  #expansion(quoted: boolean): Part {
    if (this.#take(/\$\(/y)) return { type: "output", script: this.#scriptUntil(/\)/y), quoted };
    const command = this.#take(/`[^`]*`/y);
    if (command) {
      return { type: "output", script: parseScript(command.slice(1, -1), this.depth), quoted };
    }
    const name = this.#take(/\$(?:[A-Za-z_]\w*|[\d?$!#@*-]|\{(?:\w+|[?$!])\})/y);
    if (name) return { type: "variable", value: name.slice(1).replace(/[{}]/g, ""), quoted };
    if (this.#take(/`/y)) throw new ShellSyntaxError("no closing quote");
    if (this.#take(/\$\{/y)) throw new ShellSyntaxError("bad substitution");
    this.#at++;
    return literal("$", quoted);
  }
}

function literal(value: string, quoted: boolean): Part {
  return { type: "text", value, quoted };
}
