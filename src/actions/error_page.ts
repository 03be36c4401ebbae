/** The warnings for an error page and for a failed download. A test may mean to get either. */
import type { Screen } from "../core/screen.ts";
import { newDownloads } from "../screen/change.ts";
import { quote } from "../screen/text.ts";

export function errorPageWarning(url: string, status = 0): string | undefined {
  return status >= 400 ? `${url.split(/[?#]/)[0]} answered with status ${status}` : undefined;
}

/** Only for a page that has loaded since `before`. */
export function newErrorPage(before: Screen, { app, response }: Screen): string | undefined {
  return response?.at === before.response?.at ? undefined : errorPageWarning(app, response?.status);
}

export function newFailedDownload(before: Screen, after: Screen): string | undefined {
  const failed = newDownloads(before, after).find(({ hasFailed }) => hasFailed);
  return failed && `the download of ${quote(failed.name)} failed`;
}
