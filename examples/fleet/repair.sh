#!/bin/sh
# Applies a saved plan with nobody at the keyboard, and keeps the report. Usage: repair.sh PLAN [FLAG...]

tfmend apply "$@" --yes --json >report.json 2>repair.log
case $? in
  0) echo "Everything is in sync." ;;
  2) echo "Some differences are left. See report.json." ;;
  *) cat repair.log >&2; exit 1 ;;
esac
