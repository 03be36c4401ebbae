/** Finding the `${...}` in a text. */
import jsTokens from "js-tokens";

export type Part = string | { expression: string };

/** `\${x}` is the text `${x}`. No two texts stand side by side in the result, and none is empty. */
export function scanTemplate(text: string): Part[] {
  const parts: Part[] = [];
  let [literal, from] = ["", 0];
  for (let open = text.indexOf("${"); open >= 0; open = text.indexOf("${", from)) {
    const before = text.slice(from, open);
    const expression = expressionAt(text, open + 2);
    from = expression === undefined ? open + 2 : open + expression.length + 3;
    if (expression === undefined) literal += before + "${";
    else if (before.endsWith("\\")) literal += before.slice(0, -1) + text.slice(open, from);
    else {
      parts.push(literal + before, { expression });
      literal = "";
    }
  }
  return [...parts, literal + text.slice(from)].filter((part) => part !== "");
}

/** Beside one of these, a name is tested for a value, is given a default, or is a parameter. */
const GUARDS = {
  before: /^(typeof|!|(['"]?(undefined|null)['"]?|''|"")[=!]==?)$/,
  after: /^(\|\||\?\?|&&|\?|=>|[=!]==?(['"]?(undefined|null)['"]?|''|""))$/,
};

const COMPARISON = /^([=!]==?|[<>]=?)$/;
/** To compare with one of these is to allow for a missing value. */
const NO_VALUE = /^(['"]?(undefined|null)['"]?|''|""|true|false)$/;

/** A path such as `output.order.id` is one token. */
function tokensOf(code: string): string[] {
  const tokens: string[] = [];
  for (const { type, value } of jsTokens(code)) {
    const isInPath = type === "IdentifierName" && tokens.at(-1) === "." &&
      /^output(\.|$)/.test(tokens.at(-2) ?? "");
    if (isInPath) tokens.push(tokens.splice(-2).join("") + value);
    else if (value.trim() !== "") tokens.push(value);
  }
  return tokens;
}

/** The paths in `output` that an expression compares with a value. None if it may skip one. */
export function comparedOutputs(code: string): string[] {
  const words = tokensOf(code);
  const mayGuard = (word: string, at: number) =>
    /^(\|\||\?|typeof$)/.test(word) || (word === "!" && words[at + 1] === "(");
  if (words.some(mayGuard)) return [];
  const isCompared = (at: number, side: number) =>
    COMPARISON.test(words[at + side] ?? "") && !NO_VALUE.test(words[at + 2 * side]);
  return words.filter((word, at) =>
    word.startsWith("output.") &&
    (isCompared(at, -1) || isCompared(at, 1))
  );
}

/** The names in capitals that an expression reads without allowing for their having no value. */
export function requiredNames(code: string): string[] {
  const words = tokensOf(code);
  const [read, guarded] = [new Set<string>(), new Set<string>()];
  for (const [at, word] of words.entries()) {
    const [before = "", after = "", next = ""] = [words[at - 1], words[at + 1], words[at + 2]];
    const isProperty = before.endsWith(".") || (after === ":" && before !== "?");
    if (!/^[A-Z][A-Z\d_]+$/.test(word) || isProperty) continue;
    // In `a == NAME || b` the operator belongs to the comparison.
    const isCompared = COMPARISON.test(before);
    const isGuarded = [before, words[at - 2] + before].some((it) => GUARDS.before.test(it)) ||
      (!isCompared && [after, after + next].some((it) => GUARDS.after.test(it)));
    (isGuarded ? guarded : read).add(word);
  }
  return [...read.difference(guarded)];
}

/**
 * Maestro ends an expression at the last `}` before the next `$`, and so leaves one that holds a `$`
 * as text. A check of such a text would check nothing, so here it ends where its braces balance.
 */
function expressionAt(text: string, start: number): string | undefined {
  const dollar = text.indexOf("$", start);
  const whole = dollar < 0 ? undefined : balancedCode(text.slice(start));
  if (whole?.includes("$")) return whole;
  const stretch = text.slice(start, dollar < 0 ? undefined : dollar);
  return stretch.includes("}") ? stretch.slice(0, stretch.lastIndexOf("}")) : undefined;
}

/** The JavaScript before the first `}` that closes nothing. Expressions do not nest. */
function balancedCode(text: string): string | undefined {
  let [code, depth] = ["", 0];
  for (const { type, value } of jsTokens(text)) {
    if (!type.includes("Template") && (code.slice(-1) + value).includes("${")) return;
    if (type === "Punctuator" && value === "{") depth++;
    if (type === "Punctuator" && value === "}" && depth-- === 0) return code;
    code += value;
  }
}

/** The text, if it holds no expression. */
export function fixedText(parts: Part[]): string | undefined {
  return parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

/** The code, if the text is one expression and no more. */
export function onlyExpression([part, another]: Part[]): string | undefined {
  return typeof part === "object" && !another ? part.expression.trim() : undefined;
}

const NAME_OR_DEFAULT = /^\s*([A-Za-z_]\w*)\s*(?:(?:\|\||\?\?)\s*(["'])([^"'\\]*)\2\s*)?$/;

/** The text as far as it is known without running a script: `${NAME}` and `${NAME || "x"}`. */
export function knownText(parts: Part[], variables: ReadonlyMap<string, string>): string {
  return parts.map((part) => {
    if (typeof part === "string") return part;
    const [, name, , fallback = ""] = NAME_OR_DEFAULT.exec(part.expression) ?? [];
    return variables.get(name) || fallback;
  }).join("");
}
