#!/usr/bin/env bash
# The step behind action.yml. It computes the report once, and renders each format from it.
set -euo pipefail
kubedelta=(node "$(dirname "$0")/../dist/cli.cjs")
if [[ $KUBEDELTA_FAIL_ON != [12] ]]; then
  echo "::error::fail-on must be 1 or 2"
  exit 2
fi
reports=$(mktemp -d "$RUNNER_TEMP/kubedelta.XXXXXX")

# xargs honours quotes, and expands nothing.
xargs printf '%s\0' <<<"$KUBEDELTA_ARGS" >"$reports/args"
args=()
while IFS= read -r -d '' arg; do args+=("$arg"); done <"$reports/args"
rm "$reports/args"

code=0
"${kubedelta[@]}" "${args[@]}" -o json >"$reports/report.json" || code=$?
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
# A run that failed has said why, and has no report.
[[ -s $reports/report.json ]] || exit 2

for pair in markdown:md html:html sarif:sarif junit:xml; do
  "${kubedelta[@]}" render "$reports/report.json" -o "${pair%:*}" >"$reports/report.${pair#*:}"
done
"${kubedelta[@]}" render "$reports/report.json" -o github
cat "$reports/report.md" >>"$GITHUB_STEP_SUMMARY"
echo "reports=$reports" >>"$GITHUB_OUTPUT"
((code < KUBEDELTA_FAIL_ON)) || exit "$code"
