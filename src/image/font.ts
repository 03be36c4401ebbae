/** A bitmap font: 5 columns, 7 rows above the baseline and 2 below, and one column between. */

export const GLYPH = { width: 5, height: 9, advance: 6 } as const;

/** From the space to the tilde. Each base-32 digit is a row from the top; 16 is the left column. */
const ASCII = `
  0 4444404 aa aavavaa 4fke5u4 op248j3 cik8lid 44
  2488842 8422248 04lel4 044v44 00000cc48 000v 00000cc 112488g
  ehjlphe 4c4444e eh1248v u11e11u 26aiv22 vgu11he 68guhhe v124888
  ehhehhe ehhf12c 0cc00cc 0cc00cc48 248g842 00v0v 8421248 eh12404
  ehnlngf ehhvhhh uhhuhhu ehggghe uhhhhhu vgguggv vgguggg ehgnhhf
  hhhvhhh e44444e 72222ic hikokih ggggggv hrllhhh hpljhhh ehhhhhe
  uhhuggg ehhhlid uhhukih fgge11u v444444 hhhhhhe hhhhaa4 hhhllrh
  hha4ahh hha4444 v1248gv e88888e gg84221 e22222e 4ah 0000000v
  84 00e1fhf gguhhhu 00fgggf 11fhhhf 00ehvgf 698s888 00fhhhf1e
  gguhhhh 40c444e 2062222ic ggikoki c44444e 00qllll 00uhhhh 00ehhhe
  00uhhhugg 00fhhhf11 00mpggg 00fge1u 88s8896 00hhhhf 00hhha4 00hhlla
  00ha4ah 00hhhhf1e 00v248v 3448443 44444444 o44244o 008l2
`.trim().split(/\s+/).map((rows) => [...rows].map((digit) => parseInt(digit, 32)));

/** The rows of a character. One outside ASCII shows the 21 bits of its code point in a frame. */
export function glyphOf(character: string): number[] {
  if (/\s/.test(character)) return [];
  const code = character.codePointAt(0) ?? 0;
  return ASCII[code - 32] ??
    [31, ...Array.from({ length: 7 }, (_, row) => 17 | (code >> row * 3 & 7) << 1), 31];
}
