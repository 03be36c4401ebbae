#!/bin/sh
# Installs mauto without root. Whatever fails, an install that worked before still works.
set -eu

usage="Usage: install.sh [--from SOURCE] [--prefix DIR]

  --from SOURCE  A release: the URL or folder that holds its archives and SHA256SUMS, or one archive.
                 Or source to build: a git URL (#REF picks a branch or tag) or a checkout.
                 Default: the checkout that this script is in.
  --prefix DIR   Gives DIR/bin/mauto. Default: ~/.local"

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

from=""
prefix=""
while [ $# -gt 0 ]; do
  case $1 in
    --from=*) from=${1#*=} ;;
    --prefix=*) prefix=${1#*=} ;;
    --from | --prefix)
      [ $# -gt 1 ] || fail "$1 needs a value"
      if [ "$1" = --from ]; then from=$2; else prefix=$2; fi
      shift
      ;;
    -h | --help) echo "$usage" && exit 0 ;;
    *) fail "unknown argument $1
$usage" ;;
  esac
  shift
done
[ -n "$prefix" ] || prefix=${HOME:?Pass --prefix DIR}/.local
if [ -z "$from" ]; then
  from=$(dirname "$0")
  [ -f "$from/deno.json" ] || fail "say what to install with --from
$usage"
fi

case "$(uname -s)" in
  Linux) system=linux ;;
  Darwin) system=darwin ;;
  *) fail "$(uname -s) is not supported here. On Windows, unpack mauto-windows-x64.tar.gz." ;;
esac
case "$(uname -m)" in
  x86_64 | amd64) archive=mauto-$system-x64.tar.gz ;;
  aarch64 | arm64) archive=mauto-$system-arm64.tar.gz ;;
  *) fail "there is no build for $(uname -m)" ;;
esac

mkdir -p "$prefix/bin" "$prefix/lib/mauto" || fail "cannot write to $prefix. Choose another --prefix."
prefix=$(cd "$prefix" && pwd)
home=$prefix/lib/mauto
[ ! -d "$prefix/bin/mauto" ] || fail "$prefix/bin/mauto is a folder. Move it away first."
# Beside its final place, so that the last steps are renames.
work=$(mktemp -d "$home/.new.XXXXXX") || fail "cannot write to $home. Choose another --prefix."
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
mkdir "$work/build"

fetch() {
  case $1 in
    http://* | https://*)
      if command -v curl >/dev/null; then curl -fsSL --retry 2 -o "$2" "$1"; else wget -q -O "$2" "$1"; fi
      ;;
    *) cp "${1#file://}" "$2" ;;
  esac || fail "cannot get $1. Check --from."
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

unpack_release() {
  fetch "$1/SHA256SUMS" "$work/sums"
  fetch "$1/$archive" "$work/archive"
  expected=$(tr -d '\r*' <"$work/sums" | awk -v name="$archive" '$2 == name { print tolower($1) }')
  [ -n "$expected" ] || fail "SHA256SUMS does not list $archive"
  [ "$expected" = "$(sha256 <"$work/archive")" ] ||
    fail "$archive does not match its SHA-256, so it was not installed. Download it again."
  tar -xzf "$work/archive" -C "$work/build" || fail "cannot unpack $archive. Is the disk full?"
}

build_checkout() {
  sh "$1/dev" build --out "$work/build" >&2 || fail "the build failed"
}

build_git() {
  case $1 in
    *'#'*) set -- --branch "${1##*#}" -- "${1%#*}" ;;
    *) set -- -- "$1" ;;
  esac
  git -c advice.detachedHead=false clone -q --depth 1 "$@" "$work/source" || fail "cannot clone $from"
  build_checkout "$work/source"
}

case $from in
  *.tar.gz)
    archive=${from##*/}
    unpack_release "$(dirname "$from")"
    ;;
  *.git | *.git/ | *'#'* | git@* | git://* | ssh://*)
    if [ -f "$from/SHA256SUMS" ]; then unpack_release "$from"; else build_git "$from"; fi
    ;;
  */releases/*) unpack_release "${from%/}" ;;
  file://*)
    if [ -f "${from#file://}/SHA256SUMS" ]; then unpack_release "$from"; else build_git "$from"; fi
    ;;
  http://* | https://*)
    if (fetch "${from%/}/SHA256SUMS" "$work/sums") 2>/dev/null; then
      unpack_release "${from%/}"
    else
      build_git "$from"
    fi
    ;;
  *)
    if [ -f "$from/SHA256SUMS" ]; then
      unpack_release "$from"
    elif [ -f "$from/dev" ]; then
      build_checkout "$from"
    else
      fail "$from holds neither a release (SHA256SUMS) nor a checkout"
    fi
    ;;
esac

version=$("$work/build/mauto" --version) || fail "the new mauto does not start on this system"
name=$version-${work##*.}
previous=$(readlink "$prefix/bin/mauto" 2>/dev/null || true)
chmod 755 "$work/build"
mv "$work/build" "$home/$name"
ln -s "$home/$name/mauto" "$work/link"
mv -f "$work/link" "$prefix/bin/mauto"

# The one before stays, as its daemon may still be at work.
for old in "$home"/*; do
  case $old/mauto in "$home/$name/mauto" | "$previous") ;; *) [ ! -f "$old/mauto" ] || rm -rf "$old" ;; esac
done

echo "Installed mauto $version as $prefix/bin/mauto"
case ":$PATH:" in *":$prefix/bin:"*) ;; *) echo "Add $prefix/bin to your PATH." ;; esac
