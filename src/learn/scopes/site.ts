import type { Bullet } from "../../playbook/bullet.js";
import { scopeOf } from "../../playbook/scope.js";
import { isForPaths } from "../../render/places.js";
import { ROOT } from "./packages.js";

/** Where in a monorepo a lesson's evidence lies. */
export interface Site {
  /** Packages, or `ROOT`. */
  folders: string[];
  /** The evidence is about those folders, and did not merely turn up there. */
  isSpecific: boolean;
}

/** What has come up in more packages than this is taken to hold in all. */
const MOST_PACKAGES = 3;

/** Evidence that has no site may lie anywhere. */
export function joinedSite(sites: readonly (Site | undefined)[]): Site | undefined {
  const folders = [...new Set(sites.flatMap((site) => site?.folders ?? []))];
  const isSpecific = sites.every((site) => site?.isSpecific);
  return folders.length > 0 ? { folders, isSpecific } : undefined;
}

/** A new bullet's scope: the package, if all the evidence is about one. */
export function scopeFor(site: Site | undefined): string[] {
  return site?.isSpecific && site.folders.length === 1 ? globsOf(site.folders) : [];
}

/** The folders of the site that the bullet is not for. */
export function foldersBeyond(bullet: Bullet, site?: Pick<Site, "folders">): string[] {
  if (!site || scopeOf(bullet).length === 0) return [];
  return site.folders.filter((folder) => folder === ROOT || !isForPaths(`${folder}/`)(bullet));
}

export function isForSite(bullet: Bullet, site: Site | undefined): boolean {
  return foldersBeyond(bullet, site).length === 0;
}

/** Whether the site lies wholly in packages, and the bullet is for none of them. */
export function isForOtherPackages(bullet: Bullet, site: Site | undefined): boolean {
  const beyond = foldersBeyond(bullet, site);
  return beyond.length === site?.folders.length && !beyond.includes(ROOT);
}

/** A scope that takes in these folders too. */
export function widenedScope(scope: readonly string[], folders: readonly string[]): string[] {
  const more = globsOf(folders);
  return more.length === 0 || scope.length + more.length > MOST_PACKAGES ? [] : [...scope, ...more];
}

/** None if one of them is the root. A `?` stands for a character that a scope cannot hold. */
function globsOf(folders: readonly string[]): string[] {
  if (folders.includes(ROOT)) return [];
  return folders.map((folder) => `${folder.replace(/[\s\p{C},:*[\]{}!`\\]/gu, "?")}/**`);
}
