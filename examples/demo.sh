#!/usr/bin/env bash
# Patches a copy of mini-paddle in a scratch git repository, and shows the branches.
set -euo pipefail

scratch=$(mktemp -d "${TMPDIR:-/tmp}/autoreg-demo.XXXXXX")
cp -R "$(dirname "$0")/mini-paddle" "$scratch/mini-paddle"
cd "$scratch/mini-paddle"

# Status 1 only means that there are findings.
show() {
  printf '\n$ %s\n' "$*"
  "$@" || [ $? -eq 1 ]
}

unset $(git rev-parse --local-env-vars)
export GIT_PAGER=cat
git init --quiet
git config user.name "autoreg demo"
git config user.email demo@example.com
git config commit.gpgSign false
git add --all
git commit --quiet --no-verify --message "Add the example kernels"

show autoreg check top_k unique
show autoreg explain unique
show autoreg patch top_k --branch
show git show autoreg/top_k
show autoreg check bucketize
show autoreg patch bucketize
show autoreg batch tracker.md --out ../out
show git log --graph --oneline --decorate --all

printf '\nThe repository is %s\nPatches, PR texts and the HTML report are in %s\n' \
  "$scratch/mini-paddle" "$scratch/out"
