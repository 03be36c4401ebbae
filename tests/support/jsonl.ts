/** Many calls through one `mauto session --jsonl`, for tests that would start too many processes. */
export function jsonlSession(box) {
  const child = box.spawn(["session", "--jsonl"], { stdin: "piped" });
  const input = child.stdin.getWriter();
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  return {
    /** Gives the envelope's keys, with `exit`. */
    async mauto(...argv) {
      await input.write(
        new TextEncoder().encode(JSON.stringify({ id: "1", argv: argv.map(String) }) + "\n"),
      );
      while (!unread.includes("\n")) {
        const { value, done } = await output.read();
        if (done) throw new Error("The session ended");
        unread += value;
      }
      const [line] = unread.split("\n", 1);
      unread = unread.slice(line.length + 1);
      const reply = JSON.parse(line);
      return { ...reply.output, exit: reply.exit };
    },
    async [Symbol.asyncDispose]() {
      await input.close();
      await Promise.all([child.status, output.cancel(), child.stderr.cancel()]);
    },
  };
}
