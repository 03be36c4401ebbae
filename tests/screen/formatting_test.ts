import assert from "node:assert/strict";
import { compareTyped } from "../../src/screen/formatting.ts";
import { seeded } from "../support/random.ts";

const CASES = {
  same: [
    ["25", "$25"],
    ["25", "Rs.25"],
    [".25", "0.25"],
    ["25", "25,00 €"],
    ["1.250", "1.250 kg"],
    ["25", "25.000 kg"],
    ["7", "7.000%"],
    ["2.5", "2.500"],
    ["25000", "$25,000"],
    ["1.250", "1,25"],
    ["straße 5", "STRASSE 5"],
    ["istanbul", "İSTANBUL"],
    ["1234.5", "1,234.5"],
    ["1234.5", "1.234,50"],
    ["1234,5", "1 234,5"],
    ["123456", "1,23,456"],
    ["25", "٢٥"],
    ["-5", "($5.00)"],
    ["5551234567", "+1 (555) 123-4567"],
    ["07911123456", "+44 7911 123456"],
    ["01022030", "01.02.2030"],
    ["1/2/2030", "01.02.2030"],
    ["9:30", "09:30"],
    ["555-1234-567", "555-123-4567"],
    ["1225", "12/25"],
    ["530", "05/30"],
    ["930", "09:30"],
    ["430", "04 / 30"],
    ["4/30", "04 / 30"],
    ["example.com/ada", "https://example.com/ada"],
    ["89161234567", "+7 (916) 123-45-67"],
    ["12", "12/__"],
    ["sw1a1aa", "SW1A 1AA"],
    ["4242424242", "4242 4242 42"],
    ["it's ok", "IT’S OK"],
    ["123456", "•••• 56"],
    ["news", "#news"],
  ],
  unsure: [
    ["1000", "$10.00"],
    ["3125", "31.25"],
    ["25", ".25"],
    ["1.250", "1,250"],
    ["1,250", "1,250.00"],
    ["25", "$25,000"],
    ["2.5", "$2,500"],
    ["2,5", "2.500 €"],
    ["+4915112345", "4915112345"],
  ],
  changed: [
    ["25", "25.undefined"],
    ["25", "NaN25"],
    ["25", "$$25"],
    ["$25", "$ $25"],
    ["it60x05", "İT60X05"],
    ["12/25", "12//25"],
    ["192.168.1.1", "19216811"],
    ["a.b@x.co", "a..b@x.co"],
    ["31.25", "3.125"],
    ["31.25", "3125"],
    ["31.25", "3.1.25"],
    ["31,25", "3.125,00"],
    ["1000", "10"],
    ["1000", "10,000"],
    ["-5", "5"],
    ["5", "-5"],
    ["1/12/2030", "11/2/2030"],
    ["2030-1-12", "2030-11-2"],
    ["10.0.0.12", "100.0.1.2"],
    ["1:30", "13:0"],
    ["1/230", "12 / 30"],
    ["https://example.com", "https://https://example.com"],
    ["ada@example.com", "https://ada@example.com"],
    ["example.com", "https://example.co"],
    ["0042", "42"],
    ["5551234567", "(555) 123-456"],
    ["Blue mug", "mug"],
    ["Blue mug", "Bluemug"],
    ["J0hn", "Jhn"],
    ["a!b#c", "abc"],
    ["#news", "news"],
    ["secret", "•••••"],
    ["a.b@c.de", "ab@c.de"],
  ],
};

Deno.test("a field may format a value, and may not change it", () => {
  for (const [verdict, pairs] of Object.entries(CASES)) {
    for (const [typed, held] of pairs) {
      assert.equal(compareTyped(typed, held), verdict, `${typed} held as ${held}`);
    }
  }
});

const LOCALES = ["en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "ar-EG", "pt-BR", "ja-JP"];

Deno.test("an amount is the same in any locale, and another amount never is", () => {
  const random = seeded(7);
  for (let round = 0; round < 2000; round++) {
    const cents = random.int(1, 10 ** random.int(2, 8));
    const typed = (cents / 100).toFixed(2);
    const format = new Intl.NumberFormat(
      random.pick(LOCALES),
      random.pick([
        { minimumFractionDigits: 2 },
        { style: "currency", currency: "EUR" },
      ]),
    );
    const held = format.format(cents / 100);
    assert.equal(compareTyped(typed, held), "same", `${typed} held as ${held}`);
    const other = format.format(random.pick([cents * 10, cents * 100, cents + 1, -cents]) / 100);
    assert.equal(compareTyped(typed, other), "changed", `${typed} held as ${other}`);
  }
});

Deno.test("a text that has lost a letter or a digit is never the same", () => {
  const random = seeded(8);
  for (let round = 0; round < 2000; round++) {
    const typed = `x${random.text("abcé東123 -.@", 12)}y`;
    const at = random.int(0, typed.length - 1);
    if (!/[\p{L}\d]/u.test(typed[at])) continue;
    const held = typed.slice(0, at) + typed.slice(at + 1);
    assert.equal(compareTyped(typed, held), "changed", `${typed} held as ${held}`);
  }
});
