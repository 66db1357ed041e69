#!/bin/sh
# Fills the example's payments table and reconciles one day and reports on it. Where daybreak-jobs is installed, the command is `daybreak`.
cd "$(dirname "$0")" || exit
exec node ../../dist/cli/main.js exec -- sh -ec '
  node seed.js
  node ../../dist/cli/main.js run settlement --date 2026-03-02
  echo
  node ../../dist/cli/main.js report settlement --date 2026-03-02'
