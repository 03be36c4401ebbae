import assert from "node:assert/strict";
import {
  holdsClause,
  holdsSigned,
  holdsWhole,
  holdsWords,
  lookalikeOf,
  mentions,
} from "../../src/screen/words.ts";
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
  assert.ok(!holdsWhole("CA$12.50", "$12.50"));
  assert.ok(holdsWhole("US$12.50", "$12.50") && !holdsWords("1 250 kr", "250"));
  assert.ok(!holdsWhole("1万500円", "500円") && !holdsWhole("٢٥٫٩٩", "٢٥"));
  assert.ok(!holdsWhole("1，500円", "500円") && holdsWhole("共2件，500元", "500元"));
  assert.ok(!holdsWhole("CHF 1'250.00", "CHF 1") && !holdsWhole("+1 250 pts", "250"));
  assert.ok(holdsWords("iPhone 15 128 GB", "iPhone 15"));
  assert.ok(holdsWords("10:30 250,00 €", "250,00 €"));
});

Deno.test("an amount keeps its minus, however that is written", () => {
  for (const text of ["($25.00)", "–$25.00", "– $25.00", "$25.00-"]) {
    for (const shown of [text, `Balance: ${text}`]) {
      assert.equal(lookalikeOf(shown, "$25.00"), undefined, shown);
      assert.ok(!holdsSigned(shown, "$25.00"), shown);
      assert.ok(!holdsClause(shown, "$25.00") && holdsClause(shown, "-$25.00"), shown);
    }
  }
  assert.ok(!holdsClause("- 5 €", "5 €") && holdsClause("Tip - 5 €", "5 €"));
  assert.ok(holdsClause("Blue mug – $25.00", "$25.00"));
  assert.ok(!holdsWhole("INV-12-2", "INV-12"));
});

Deno.test("one end of a price range is no price", () => {
  for (const price of ["$10", "$25"]) assert.ok(!holdsClause("$10 - $25", price));
  assert.ok(!holdsClause("3 – 5 days", "5 days") && holdsClause("101 - 2 beds", "2 beds"));
  assert.ok(holdsClause("Gift card $25 - $20", "$20"));
});

Deno.test("a message's key, an address and a template have no clauses", () => {
  for (const text of ["status.paid", "common:paid", "paid.ada@x.co", "Paid: {{paid}}"]) {
    assert.ok(!holdsClause(text, "Paid") && holdsClause(text, text), text);
  }
  assert.ok(holdsClause("Visa · **** 4242", "Visa") && !holdsClause("**Paid**: yes", "yes"));
  assert.ok(!holdsClause("**2 items**: sent", "sent") && !holdsClause("Hi:**Ada**, bye", "bye"));
  assert.ok(holdsClause("Status:paid", "Paid") && holdsClause("Paid. Thank you", "Paid"));
});

Deno.test("the end of an address is no address", () => {
  assert.ok(holdsWords("Sent to ada@x.co.", "ada@x.co"));
  assert.ok(!holdsWords("Sent to not.ada@x.co", "ada@x.co"));
});

Deno.test("words that should be absent are found in capitals, and with their endings", () => {
  assert.equal(lookalikeOf("İŞLEM BAŞARISIZ", "İşlem başarısız"), "whole");
  assert.ok(mentions("BU İŞLEM BAŞARISIZ OLDU", "başarısız"));
  assert.ok(mentions("결제에 실패했습니다", "실패"));
  for (const [text, words] of [["Платёж", "Платеж"], ["تعذّر", "تعذر"], ["Błąd", "Blad"]]) {
    assert.equal(lookalikeOf(text, words), "whole");
  }
  assert.ok(!mentions("Saved", "Save") && !mentions("мой", "мои"));
  assert.ok(!holdsWords("김민수", "김민"));
});

Deno.test("brackets are a minus with no cents too, and a country's code is no thousands", () => {
  assert.equal(holdsClause("Balance: ($20)", "$20"), false);
  assert.equal(holdsClause("Balance: $20", "$20"), true);
  assert.equal(holdsWords("+1 555-123-4567", "555-123-4567"), true);
  assert.equal(holdsWords("+1 250,00", "250,00"), false);
});

Deno.test("a file's name or an address with one more ending is another", () => {
  assert.ok(!holdsSigned("Uploaded report.pdf.pdf", "report.pdf"));
  assert.ok(!holdsSigned("Sent to ada@ex.co.uk", "ada@ex.co"));
  assert.ok(holdsSigned("Sent to ada@ex.co. Check your inbox", "ada@ex.co"));
});
