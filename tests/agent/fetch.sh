#!/bin/sh
# Unpacks, into the given folder, Debian packages that the agent's tests run but must not install:
# a kernel, and a labgrid that is new enough to bring its own coordinator.
set -eu

mkdir -p "$1"
cd "$1"
mkdir -p lists/partial
# shellcheck disable=SC2016 # These are apt's variables.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$')
for suite in bookworm trixie-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
done > sources.list

# This apt has lists of its own, so the machine's are left alone.
set -- -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" \
    -o APT::Sandbox::User="$(id -un)"
apt-get "$@" update
kernel=$(apt-cache "$@" depends linux-image-cloud-amd64/bookworm | sed -n 's/.*Depends: //p')
apt-get "$@" download "$kernel" busybox-static/bookworm python3-labgrid/trixie-backports \
    python3-grpcio-reflection/trixie-backports
for package in *.deb; do
    dpkg-deb --extract "$package" .
done
rm -r ./*.deb lists
touch complete
