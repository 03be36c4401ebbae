/** How parsing, querying and outlining grow with the size of a tree. */
import { parseAndroidTree } from "../../src/drivers/android/tree.ts";
import { buildScreen } from "../../src/screen/build.ts";
import { outlineOf } from "../../src/screen/outline.ts";
import { findAll } from "../../src/screen/query.ts";
import { check, inTurn, type Subject, timeOf } from "../measure.ts";

const [WIDTH, ROW_HEIGHT, NODES_A_ROW] = [1080, 40, 5];

function nodeXml(type: string, id: string, text: string, bounds: string, children = ""): string {
  const clickable = type === "Button" || type === "LinearLayout";
  return `<node index="0" text="${text}" resource-id="com.example:id/${id}" ` +
    `class="android.widget.${type}" package="com.example" content-desc="" checkable="false" ` +
    `checked="false" clickable="${clickable}" enabled="true" focusable="${clickable}" ` +
    `focused="false" scrollable="${type === "ListView"}" long-clickable="false" password="false" ` +
    `selected="false" bounds="${bounds}">${children}</node>`;
}

function listXml(rows: number): string {
  const items = Array.from({ length: rows }, (_, row) => {
    const box = (left: number, right: number) =>
      `[${left},${row * ROW_HEIGHT}][${right},${(row + 1) * ROW_HEIGHT}]`;
    const cells = nodeXml("ImageView", "photo", "", box(0, 100)) +
      nodeXml("TextView", "name", `Product ${row}`, box(100, 600)) +
      nodeXml("TextView", "price", `$${row}.50`, box(600, 800)) +
      nodeXml("Button", "add", "Add", box(800, WIDTH));
    return nodeXml("LinearLayout", "row", "", box(0, WIDTH), cells);
  });
  const list = nodeXml(
    "ListView",
    "list",
    "",
    `[0,0][${WIDTH},${rows * ROW_HEIGHT}]`,
    items.join(""),
  );
  return `<hierarchy rotation="0">${list}</hierarchy>`;
}

/** The screen is as tall as the list, so that no node is skipped for being out of sight. */
function workOn(nodes: number): () => void {
  const rows = nodes / NODES_A_ROW;
  const xml = listXml(rows);
  const size = { width: WIDTH, height: rows * ROW_HEIGHT };
  return () => {
    const { windows } = parseAndroidTree(xml);
    const screen = buildScreen({ platform: "android", app: "", size, keyboard: null, windows });
    check(findAll(screen, { text: `Product ${rows - 1}` }).length === 1, "a text was not found");
    check(findAll(screen, { id: "add" }).length === rows, "an id was not found in every row");
    check(outlineOf(screen).length >= rows * 3, "the outline lacks rows");
  };
}

export const tree: Subject = async () => {
  const [small, large] = [workOn(500), workOn(5000)];
  // Ten small trees a turn make as much garbage as a large one, so both pay for collecting it.
  const tenSmall = () => Array.from({ length: 10 }, small);
  const [ours, other] = await inTurn(
    { rounds: 21, warmUp: 5 },
    () => timeOf(large),
    async () => await timeOf(tenSmall) / 10,
  );
  const work = "Parse, query and outline 5,000 nodes";
  return [{ work, unit: "ms", ours, other, against: "500 nodes", target: { atMost: 12 } }];
};
