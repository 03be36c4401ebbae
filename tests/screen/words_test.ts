import assert from "node:assert/strict";
import { holdsWords, lookalikeOf, mentions } from "../../src/screen/words.ts";
import { seeded } from "../support/random.ts";

Deno.test("no part of a number is a number, however its thousands are set off", () => {
  const random = seeded(3);
  for (let round = 0; round < 500; round++) {
    const locale = random.pick(["en-US", "de-DE", "fr-FR", "de-CH", "ru-RU", "en-IN"]);
    const { format } = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
    const [thousands, rest] = [random.int(1, 999), random.int(100, 999)];
    const whole = format(thousands * 1000 + rest);
    assert.ok(holdsWords(`Total ${whole} €`, whole), whole);
    for (const part of [format(rest), String(thousands)]) {
      assert.ok(!holdsWords(`Total ${whole} €`, part), `${part} in ${whole}`);
    }
  }
  assert.ok(holdsWords("10:30 250,00 €", "250,00 €"));
});

Deno.test("the end of an address is no address", () => {
  assert.ok(holdsWords("Sent to ada@x.co.", "ada@x.co"));
  assert.ok(!holdsWords("Sent to not.ada@x.co", "ada@x.co"));
});

Deno.test("words that should be absent are found in capitals, and with their endings", () => {
  assert.equal(lookalikeOf("İŞLEM BAŞARISIZ", "İşlem başarısız"), "whole");
  assert.ok(mentions("BU İŞLEM BAŞARISIZ OLDU", "başarısız"));
  assert.ok(mentions("결제에 실패했습니다", "실패"));
  assert.ok(!mentions("Saved", "Save"));
  assert.ok(!holdsWords("김민수", "김민"));
});
