name: kubedelta
description: Runs kubedelta, annotates the changed files, and writes a summary for the job or for a pull-request comment
branding:
  icon: git-pull-request
  color: blue
inputs:
  args:
    description: The command and its flags, without -o, such as "diff -R manifests/ --base origin/main". Quotes group words
    required: true
  fail-on:
    description: The lowest exit code of kubedelta that fails the step. 1 is a change or a finding, 2 a refusal or something not checked
    default: "1"
outputs:
  exit-code:
    description: The exit code of kubedelta
    value: ${{ steps.run.outputs.exit-code }}
  reports:
    description: A folder with report.json, report.md, report.html, report.sarif and report.xml
    value: ${{ steps.run.outputs.reports }}
runs:
  using: composite
  steps:
    - name: Build kubedelta
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --ignore-scripts --no-audit --no-fund && node scripts/build.js
    - name: Run kubedelta
      id: run
      shell: bash
      env:
        KUBEDELTA_ARGS: ${{ inputs.args }}
        KUBEDELTA_FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
