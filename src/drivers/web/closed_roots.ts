/** Hands the page's reader the closed shadow roots, which only DevTools can see. */
import { READER } from "./script.ts";

export type SendCommand = <T>(method: string, params: Record<string, unknown>) => Promise<T>;

interface DomNode {
  backendNodeId: number;
  shadowRootType?: string;
  children?: DomNode[];
  shadowRoots?: DomNode[];
}

function closedRootsIn(node: DomNode): number[] {
  const inner = [...node.shadowRoots ?? [], ...node.children ?? []].flatMap(closedRootsIn);
  return node.shadowRootType === "closed" ? [node.backendNodeId, ...inner] : inner;
}

/**
 * Looks only where the last read met new elements. Gives whether it found any root there. `tell` is
 * for a link that keeps commands in order, and so need not wait for an answer of no use.
 */
export async function revealClosedRoots(
  send: SendCommand,
  contextId?: number,
  tell: (method: string, params: Record<string, unknown>) => unknown = send,
): Promise<boolean> {
  const objectGroup = "mauto";
  const { result: { objectId } } = await send<{ result: { objectId: string } }>(
    "Runtime.evaluate",
    { expression: `${READER}.suspectSubtree()`, contextId, objectGroup },
  );
  const { node } = await send<{ node: DomNode }>("DOM.describeNode", {
    objectId,
    depth: -1,
    pierce: true,
  });
  const roots = closedRootsIn(node);
  await Promise.all(roots.map(async (backendNodeId) => {
    const { object } = await send<{ object: { objectId: string } }>("DOM.resolveNode", {
      backendNodeId,
      executionContextId: contextId,
      objectGroup,
    });
    await send("Runtime.callFunctionOn", {
      objectId: object.objectId,
      functionDeclaration: `function () { ${READER}.adopt(this); }`,
    });
  }));
  await Promise.all([
    tell("Runtime.evaluate", { expression: `${READER}.clearSuspects()`, contextId }),
    tell("Runtime.releaseObjectGroup", { objectGroup }),
  ]);
  return roots.length > 0;
}
