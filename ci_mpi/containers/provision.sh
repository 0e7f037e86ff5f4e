#!/bin/sh
# Usage: provision.sh [PACKAGE...]
# Installs the named packages or, given none, what it takes to build an MPI.
set -eu
has() { command -v "$1" >/dev/null 2>&1; }

if has apt-get; then
  [ $# -gt 0 ] || set -- gcc g++ gfortran libc6-dev make perl python3 patch file pkg-config cmake \
    autoconf automake libtool zlib1g-dev
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y --no-install-recommends -- "$@"
  apt-get clean
  rm -rf /var/lib/apt/lists/*
elif has dnf || has microdnf; then
  [ $# -gt 0 ] || set -- gcc gcc-c++ gcc-gfortran make perl python3 patch file pkgconf-pkg-config cmake \
    autoconf automake libtool zlib-devel tar findutils diffutils hostname
  dnf=$(command -v dnf || command -v microdnf)
  "$dnf" install -y "$@"
  "$dnf" clean all
elif has zypper; then
  [ $# -gt 0 ] || set -- gcc gcc-c++ gcc-fortran make perl python3 patch file pkg-config cmake \
    autoconf automake libtool zlib-devel tar gzip findutils diffutils gawk hostname which
  zypper --non-interactive install --no-recommends "$@"
  zypper clean --all
elif has apk; then
  [ $# -gt 0 ] || set -- build-base gfortran perl python3 patch file pkgconf cmake \
    autoconf automake libtool zlib-dev linux-headers bash tar findutils diffutils grep
  apk add --no-cache "$@"
elif [ $# -gt 0 ]; then
  echo "This image has no apt, dnf, zypper or apk. Install packages with the platform's 'setup' commands." >&2
  exit 1
elif ! has cc || ! has make; then
  echo "This image has no apt, dnf, zypper or apk, and lacks cc or make. Choose another base, or add those to it." >&2
  exit 1
fi
